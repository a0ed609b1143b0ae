//! Benchmarks `sklink serve` on stdio, with the protocol version that all peers support.

use std::cell::RefCell;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::bench::process::{Daemon, Sample};
use crate::bench::runner::{Bench, BenchmarkCase, Row, SKLINK};
use crate::bench::tree::Tree;

const START: &str = "serve, start to `tools/list`";
const REPEAT: &str = "serve, 200 repeated activations";
const REPEAT_COUNT: usize = 200;
const FASTMCP: &str = "fastmcp";
const SKILLZ: &str = "skillz";

const FASTMCP_SERVER: &str = "from fastmcp import FastMCP
from fastmcp.server.providers.skills import SkillsDirectoryProvider
FastMCP('skills', providers=[SkillsDirectoryProvider('skills')]).run(show_banner=False)";

/// A server, and the request that loads one skill from it.
struct Server {
    name: &'static str,
    command: RefCell<Command>,
    load: (&'static str, Value),
}

pub(super) fn measure_serve(bench: &Bench, tree: &Tree) -> Result<Vec<Row>> {
    let skill = tree.get_last_name();
    let activation = json!({"name": "activate_skill", "arguments": {"skill_name": skill}});
    let mut servers =
        vec![Server::new(SKLINK, Command::new(&bench.binary), &["serve"], ("tools/call", activation), tree)];
    if let Some(peers) = &bench.peers {
        let python = peers.install_pip_package("fastmcp==4.2.12", "python")?.create_command(&tree.get_root());
        let read = json!({"uri": format!("skill://{skill}/SKILL.md")});
        servers.push(Server::new(FASTMCP, python, &["-c", FASTMCP_SERVER], ("resources/read", read), tree));
        let skillz = peers.install_pip_package("skillz==0.1.14", "skillz")?.create_command(&tree.get_root());
        let call = json!({"name": skill, "arguments": {"task": "Follow it."}});
        servers.push(Server::new(SKILLZ, skillz, &["skills"], ("tools/call", call), tree));
    }

    let starts = servers.iter().map(|server| {
        let case = BenchmarkCase::new(START, server.name, move || measure_startup(server, skill));
        if server.name == SKLINK { case.with_baseline(START, FASTMCP).with_target(0.1) } else { case }
    });
    let mut rows = bench.run_cases(starts.collect())?;

    // The target for repeats is set against skillz.
    servers.retain(|server| server.name != FASTMCP);
    let mut sessions = servers.iter().map(Session::from_server).collect::<Result<Vec<_>>>()?;
    let repeats = servers.iter().zip(&mut sessions).map(|(server, session)| {
        let case = BenchmarkCase::new(REPEAT, server.name, move || measure_repeated_loads(server, session));
        if server.name == SKLINK {
            case.with_baseline(REPEAT, SKILLZ).with_target(0.5).with_time_growth_limit(2.0)
        } else {
            case
        }
    });
    for (mut row, session) in bench.run_cases(repeats.collect())?.into_iter().zip(sessions) {
        row.peak_bytes = session.process.stop_process()?;
        rows.push(row);
    }
    Ok(rows)
}

impl Server {
    fn new(name: &'static str, mut command: Command, args: &[&str], load: (&'static str, Value), tree: &Tree) -> Self {
        command.current_dir(tree.get_root()).args(args);
        Self { name, command: command.into(), load }
    }
}

fn measure_startup(server: &Server, skill: &str) -> Result<Sample> {
    let start = Instant::now();
    let mut session = Session::from_server(server)?;
    let tools = session.send_request("tools/list", &json!({}))?;
    let wall = start.elapsed();
    ensure!(server.name != SKLINK || tools.len() < 4_000, "`tools/list` takes {} bytes", tools.len());
    let loaded = session.send_request(server.load.0, &server.load.1)?;
    ensure!(!loaded.contains(r#""isError":true"#), "`{skill}` is not served: {loaded}");
    Ok(Sample { wall_time: wall, peak_bytes: session.process.stop_process()? })
}

fn measure_repeated_loads(server: &Server, session: &mut Session) -> Result<Sample> {
    let (method, params) = &server.load;
    let first = session.send_request(method, params)?;
    let start = Instant::now();
    for _ in 0..REPEAT_COUNT {
        // Only the id differs.
        let response = session.send_request(method, params)?;
        ensure!(response.len().abs_diff(first.len()) < 5, "the response changed to {response}");
    }
    Ok(Sample { wall_time: start.elapsed(), peak_bytes: 0 })
}

/// Reads every page of the resource `path`, and verifies that they contain at least `byte_count` bytes.
pub(super) fn measure_paging(bench: &Bench, tree: &Tree, skill: &str, path: &str, byte_count: usize) -> Result<Sample> {
    let call = json!({"name": "read_skill_resource", "arguments": {"skill_name": skill, "relative_path": path}});
    let server = Server::new(SKLINK, Command::new(&bench.binary), &["serve"], ("tools/call", call), tree);
    let (mut session, (method, mut params)) = (Session::from_server(&server)?, server.load);
    let (start, mut received_bytes) = (Instant::now(), 0);
    loop {
        let response = session.send_request(method, &params)?;
        received_bytes += response.len();
        let Some((_, rest)) = response.rsplit_once(r#"`cursor`: \""#) else { break };
        params["arguments"]["cursor"] = json!(rest.split('\\').next());
    }
    let wall_time = start.elapsed();
    ensure!(received_bytes >= byte_count, "received {received_bytes} of {byte_count} bytes");
    Ok(Sample { wall_time, peak_bytes: session.process.stop_process()? })
}

struct Session {
    process: Daemon,
    request_count: usize,
}

impl Session {
    fn from_server(server: &Server) -> Result<Self> {
        let mut session = Self { process: Daemon::from_command(&mut server.command.borrow_mut())?, request_count: 0 };
        let client = json!({"name": "bench", "version": "0"});
        session.send_request(
            "initialize",
            &json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        )?;
        session.process.send_line(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string())?;
        Ok(session)
    }

    /// Sends a request and returns the response line.
    fn send_request(&mut self, method: &str, params: &Value) -> Result<String> {
        #[derive(serde::Deserialize)]
        struct Message {
            id: Option<usize>,
            result: Option<serde::de::IgnoredAny>,
        }

        self.request_count += 1;
        self.process.send_line(
            &json!({"jsonrpc": "2.0", "id": self.request_count, "method": method, "params": params}).to_string(),
        )?;
        loop {
            let line = self.process.read_line()?;
            let message: Message = serde_json::from_str(&line).with_context(|| format!("unexpected output: {line}"))?;
            if message.id == Some(self.request_count) {
                ensure!(message.result.is_some(), "`{method}` failed: {line}");
                return Ok(line);
            }
        }
    }
}
