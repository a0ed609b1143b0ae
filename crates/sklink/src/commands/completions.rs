use clap_complete::Shell;

use crate::context::Status;
use crate::output;

/// Print a script that completes sklink's commands in a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(sklink completions bash)                                    In ~/.bashrc
  source <(sklink completions zsh)                                     In ~/.zshrc, after compinit
  sklink completions fish > ~/.config/fish/completions/sklink.fish     Once
  sklink completions powershell | Out-String | Invoke-Expression       In $PROFILE")]
pub(crate) struct Args {
    shell: Shell,
}

impl Args {
    pub(crate) fn print_script(self, mut command: clap::Command) -> anyhow::Result<Status> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "sklink", &mut script);
        output::print_raw(&script)?;
        Ok(Status::Success)
    }
}
