//! A minimal client that exposes the raw messages. The official clients are tested in `tests/clients`.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::mem::DropGuard;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use ureq::http::Response;
use ureq::{Agent, Body};

const REVISION: &str = "2026-07-28";
/// Reached only by a test that would otherwise hang.
const TIMEOUT: Duration = Duration::from_secs(120);

pub(super) trait Client {
    /// The whole response.
    fn send_request(&mut self, method: &str, params: Value) -> Value;

    #[track_caller]
    fn request_result(&mut self, method: &str, params: Value) -> Value {
        let response = self.send_request(method, params);
        response.get("result").unwrap_or_else(|| panic!("{response}")).clone()
    }

    #[track_caller]
    fn call_tool(&mut self, tool: &str, arguments: Value) -> Value {
        self.request_result("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    #[track_caller]
    fn expect_tool_text(&mut self, tool: &str, arguments: Value) -> String {
        extract_text(&self.call_tool(tool, arguments), false)
    }

    #[track_caller]
    fn expect_tool_error(&mut self, tool: &str, arguments: Value) -> String {
        extract_text(&self.call_tool(tool, arguments), true)
    }

    #[track_caller]
    fn activate_skill(&mut self, skill: &str) -> String {
        self.expect_tool_text("activate_skill", json!({"skill_name": skill}))
    }
}

#[track_caller]
fn extract_text(result: &Value, is_error: bool) -> String {
    assert_eq!(result["isError"], is_error, "{result}");
    result["content"].as_array().unwrap().iter().filter_map(|block| block["text"].as_str()).collect()
}

fn create_request(id: u64, method: &str, mut params: Value) -> Value {
    params["_meta"] =
        json!({"io.modelcontextprotocol/protocolVersion": REVISION, "io.modelcontextprotocol/clientCapabilities": {}});
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

/// A server that is killed when dropped.
pub(super) struct Process(pub(super) DropGuard<Child, fn(Child)>);

impl Process {
    fn new(child: Child) -> Self {
        Self(DropGuard::new(child, |mut child| _ = child.kill().and_then(|()| child.wait())))
    }

    #[cfg(unix)]
    pub(super) fn terminate_server(&mut self) -> ExitStatus {
        assert!(Command::new("sh").arg("-c").arg(format!("kill {}", self.0.id())).status().unwrap().success());
        // `wait` would close the input, which also ends a server.
        let _input = self.0.stdin.take();
        self.0.wait().unwrap()
    }
}

fn spawn_line_reader(stream: impl std::io::Read + Send + 'static) -> Receiver<String> {
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || BufReader::new(stream).lines().map_while(Result::ok).for_each(|line| _ = sender.send(line)));
    lines
}

pub(super) struct StdioClient {
    pub(super) process: Process,
    lines: Receiver<String>,
    notifications: VecDeque<Value>,
    request_count: u64,
    is_initialized: bool,
}

impl StdioClient {
    pub(super) fn start_server(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let lines = spawn_line_reader(child.stdout.take().unwrap());
        Self {
            process: Process::new(child),
            lines,
            notifications: VecDeque::new(),
            request_count: 0,
            is_initialized: false,
        }
    }

    pub(super) fn initialize_session(&mut self, revision: &str) -> Value {
        self.is_initialized = true;
        let result = self.request_result("initialize", create_initialize_params(revision));
        self.write_message(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        result
    }

    pub(super) fn subscribe_to_notifications(&mut self, notifications: Value) {
        self.write_message(&create_request(0, "subscriptions/listen", json!({"notifications": notifications})));
        assert_eq!(self.read_notification(), "subscriptions/acknowledged");
    }

    /// The next notification's method, and its resource if it has one.
    pub(super) fn read_notification(&mut self) -> String {
        let notification = self.notifications.pop_front().unwrap_or_else(|| self.read_message());
        let method = notification["method"].as_str().unwrap().trim_prefix("notifications/");
        notification["params"]["uri"].as_str().map_or(method.to_owned(), |uri| format!("{method} {uri}"))
    }

    /// Closes the input, and returns the next message.
    pub(super) fn read_final_message(&mut self) -> Value {
        self.process.0.stdin = None;
        self.read_message()
    }

    pub(super) fn wait_for_exit(mut self) -> ExitStatus {
        self.process.0.wait().unwrap()
    }

    pub(super) fn write_message(&mut self, message: &Value) {
        self.write_bytes(format!("{message}\n").as_bytes());
    }

    pub(super) fn write_bytes(&mut self, bytes: &[u8]) {
        self.process.0.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub(super) fn read_message(&self) -> Value {
        serde_json::from_str(&self.lines.recv_timeout(TIMEOUT).expect("no response before the timeout")).unwrap()
    }
}

impl Client for StdioClient {
    fn send_request(&mut self, method: &str, params: Value) -> Value {
        self.request_count += 1;
        if self.is_initialized {
            self.write_message(
                &json!({"jsonrpc": "2.0", "id": self.request_count, "method": method, "params": params}),
            );
        } else {
            self.write_message(&create_request(self.request_count, method, params));
        }
        loop {
            match self.read_message() {
                response if response["id"] == self.request_count => return response,
                notification => self.notifications.push_back(notification),
            }
        }
    }
}

pub(super) fn create_initialize_params(revision: &str) -> Value {
    json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": {"name": "tests", "version": "0"}})
}

/// A server on a free loopback port.
pub(super) struct HttpServer {
    pub(super) process: Process,
    /// `http://127.0.0.1:PORT`.
    pub(super) origin: String,
}

impl HttpServer {
    pub(super) fn start_server(command: &mut Command) -> Self {
        let mut child = command.args(["--http", "0"]).stderr(Stdio::piped()).spawn().unwrap();
        let log = spawn_line_reader(child.stderr.take().unwrap());
        let url = log.iter().find_map(|line| Some(line.strip_prefix("listening on ")?.to_owned())).expect("no address");
        Self { process: Process::new(child), origin: url.trim_suffix("/mcp").to_owned() }
    }

    pub(super) fn create_client(&self, headers: &[(&'static str, &str)]) -> HttpClient {
        let config = Agent::config_builder().proxy(None).http_status_as_error(false).timeout_global(Some(TIMEOUT));
        let headers = headers.iter().map(|&(name, value)| (name, value.to_owned())).collect();
        HttpClient { agent: config.build().into(), origin: self.origin.clone(), headers }
    }
}

pub(super) struct HttpClient {
    agent: Agent,
    origin: String,
    headers: Vec<(&'static str, String)>,
}

impl HttpClient {
    pub(super) fn get_status(&self, path: &str) -> u16 {
        let get = self.agent.get(format!("{}{path}", self.origin));
        self.headers.iter().fold(get, |get, (name, value)| get.header(*name, value)).call().unwrap().status().as_u16()
    }

    pub(super) fn post_json(&self, more_headers: &[(&str, &str)], body: &Value) -> Response<Body> {
        self.post_bytes(more_headers, body.to_string().as_bytes())
    }

    pub(super) fn post_bytes(&self, more_headers: &[(&str, &str)], body: &[u8]) -> Response<Body> {
        let own = self.headers.iter().map(|(name, value)| (*name, value.as_str()));
        let post = self.agent.post(format!("{}/mcp", self.origin)).content_type("application/json");
        let post = post.header("Accept", "application/json, text/event-stream");
        let post = own.chain(more_headers.iter().copied()).fold(post, |post, (name, value)| post.header(name, value));
        post.send(body).unwrap()
    }

    pub(super) fn post_request(&self, method: &str, params: Value) -> Response<Body> {
        let mut headers = vec![("MCP-Protocol-Version", REVISION), ("Mcp-Method", method)];
        headers.extend(params["name"].as_str().or(params["uri"].as_str()).map(|name| ("Mcp-Name", name)));
        self.post_json(&headers, &create_request(1, method, params.clone()))
    }

    pub(super) fn get_tool_list_status(&self) -> u16 {
        self.post_request("tools/list", json!({})).status().as_u16()
    }
}

impl Client for HttpClient {
    fn send_request(&mut self, method: &str, params: Value) -> Value {
        parse_json_body(self.post_request(method, params))
    }
}

pub(super) fn parse_json_body(response: Response<Body>) -> Value {
    serde_json::from_str(&response.into_body().read_to_string().unwrap()).unwrap()
}
