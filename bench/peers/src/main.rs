//! Times kiln's peers on a card. README.md says what each figure covers.

mod field;
mod kernels;
mod parallel;
mod prove;
mod shape;

use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: peers kernels LG...
       peers prove PARAMS_FILE --circuit JSON --partitions N[,N...] --full L,A,B";

fn main() -> ExitCode {
    // Kernels are loaded with the context, and not within the first timed call.
    // SAFETY: there is no other thread yet.
    unsafe { std::env::set_var("CUDA_MODULE_LOADING", "EAGER") };
    let args: Vec<String> = std::env::args().skip(1).collect();
    let result = match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["kernels", ref sizes @ ..] if !sizes.is_empty() => kernels::run(sizes),
        [
            "prove",
            file,
            "--circuit",
            json,
            "--partitions",
            counts,
            "--full",
            shares,
        ] => prove::run(file, json, counts, shares),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    let Err(error) = result else {
        return ExitCode::SUCCESS;
    };
    eprintln!("peers: {error}");
    ExitCode::FAILURE
}

fn numbers<'a, T: std::str::FromStr>(words: impl Iterator<Item = &'a str>) -> Result<Vec<T>> {
    let parse = |word: &str| {
        word.parse()
            .map_err(|_| format!("{word} is not a number").into())
    };
    words.map(parse).collect()
}
