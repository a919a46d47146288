//! The `muir` command.

fn main() -> std::process::ExitCode {
    muir_cli::main(std::env::args_os(), &muir::Registry::default()).into()
}
