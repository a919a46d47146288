//! The `muir` command: arguments, progress and printing around the `muir` library.

mod arguments;
mod catalogue;
mod compare;
mod eval;
mod output;
mod progress;
mod run;
mod signals;

use std::ffi::OsString;

use arguments::{Arguments, Command};
use clap::Parser;
use muir::Error;
use muir::study::Study;
use signals::Signals;

/// Runs the command line, whose first word is the program's name, and gives the exit status.
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    let command = match Arguments::try_parse_from(words) {
        Ok(arguments) => arguments.command,
        Err(error) => {
            let _ = error.print();
            return error.exit_code() as u8;
        }
    };
    let signals = Signals::default();
    let done = match command {
        Command::List => catalogue::list(),
        Command::Init { name } => catalogue::init(&name),
        Command::Preview(arguments) => run::preview(&arguments),
        Command::Run(arguments) => run::run(&arguments, &signals),
        Command::Compare(arguments) => compare::compare(&arguments, &signals),
        Command::Resume(arguments) if Study::is_at(&arguments.folder) => {
            compare::resume(&arguments, &signals)
        }
        Command::Resume(arguments) => run::resume(&arguments, &signals),
        Command::Export(arguments) => eval::export(&arguments),
        Command::Eval(arguments) => eval::eval(&arguments, &signals),
    };
    match done {
        Ok(()) => 0,
        Err(Error::Interrupted) => signals.exit_status(),
        Err(error) => {
            output::note(&format!("error: {error}"));
            if error.is_bad_input() { 2 } else { 1 }
        }
    }
}
