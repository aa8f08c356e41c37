//! The command line: a function per command, which reads its flags and prints its result.

mod request;

use std::io::{self, BufReader, BufWriter, Read};
use std::path::{Path, PathBuf};
use std::{error, fmt, fs};

use anyhow::{Context, Result, bail};
use pico_args::Arguments;

use crate::circuit::{AnyCircuit, CircuitId, Kind};
use crate::porep::{self, SealType};
use crate::post::{self, PostType};
use crate::request::Request;
use crate::sector::Sector;
use crate::snap::{self, UpdateType};
use crate::trapdoor::Trapdoor;
use crate::{groth16, poseidon, predict, rows, vanilla, witness};
use request::{RequestFlags, SectorFlags};

pub const USAGE: &str = "\
usage: oracle COMMAND
  digest ID
  rows ID                                       (row stream on standard output)
  diff-rows ID                                  (row stream on standard input)
  witness-digest REQUEST [--batch-partition K]
  witness REQUEST [--batch-partition K]         (witness stream on standard output)
  diff-witness REQUEST [--batch-partition K]    (witness stream on standard input)
  seal --registered-proof N [SECTOR] [--seed N] -o FILE
  seal-post --registered-proof N [SECTOR] [--sectors N] [--partition N] [--seed N] -o FILE
  seal-update --registered-proof N [SECTOR] [--seed N] -o FILE
  check REQUEST
  seal-inputs [--count N] [--seed N] [--verbose]
  setup ID [--seed N] --params DIR
  prove REQUEST --params DIR [--unblinded] -o FILE
  verify REQUEST --params DIR --proof FILE
  predict ID [--seed N] [REQUEST [--batch-partition K]] [--samples N] -o DIR
  poseidon [--seed N]
ID is porep-, wpost-, winning- or snap-, then 2k, 8m, 512m, 32g or 64g.
REQUEST is one of these; flags that do not apply to its type are ignored:
  [--type porep] --c1 FILE [SECTOR]
  --type wpost --vanilla FILE --registered-proof N --randomness HEX [--partition N]
  --type winning --vanilla FILE --registered-proof N --randomness HEX
  --type snap --vanilla FILE --registered-proof N
      --comm-r-old HEX --comm-r-new HEX --comm-d-new HEX
SECTOR is [--miner-id M] [--sector-num S]: by default 1000, and the C1 file's number or 1.
--seed defaults to 1, and --partition and --batch-partition to 0.";

/// A command line that makes no sense, as opposed to work that failed.
#[derive(Debug)]
pub struct UsageError(String);

impl fmt::Display for UsageError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl error::Error for UsageError {}

pub fn run() -> Result<()> {
    let mut args = Arguments::from_env();
    if args.contains(["-h", "--help"]) {
        println!("{USAGE}");
        return Ok(());
    }
    let command = match args.subcommand()?.as_deref() {
        Some("digest") => digest,
        Some("rows") => write_rows,
        Some("diff-rows") => diff_rows,
        Some("witness-digest") => witness_digest,
        Some("witness") => write_witness,
        Some("diff-witness") => diff_witness,
        Some("seal") => seal,
        Some("seal-post") => seal_post,
        Some("seal-update") => seal_update,
        Some("check") => check,
        Some("seal-inputs") => seal_inputs,
        Some("setup") => setup,
        Some("prove") => prove,
        Some("verify") => verify,
        Some("predict") => predict,
        Some("poseidon") => poseidon,
        Some(other) => bail!(UsageError(format!("unknown command {other}"))),
        None => bail!(UsageError("no command given".into())),
    };
    command(args)
}

fn digest(args: Arguments) -> Result<()> {
    let id = finish_with_id(args)?;
    let (shape, digest) = rows::digest(id.blank()?)?;
    println!(
        "{id} {} {} {} {} {} {digest}",
        shape.inputs,
        shape.aux,
        shape.constraints,
        shape.aux_in_a.count(),
        shape.aux_in_b.count(),
    );
    Ok(())
}

fn write_rows(args: Arguments) -> Result<()> {
    rows::write(finish_with_id(args)?.blank()?, &mut binary_stdout()).map(drop)
}

fn diff_rows(args: Arguments) -> Result<()> {
    let circuit = finish_with_id(args)?.blank()?;
    report_diff(rows::diff(circuit, &mut binary_stdin())?)
}

fn witness_digest(args: Arguments) -> Result<()> {
    println!("{}", witness::digest(finish_with_partition(args)?)?);
    Ok(())
}

fn write_witness(args: Arguments) -> Result<()> {
    witness::write(finish_with_partition(args)?, &mut binary_stdout())
}

fn diff_witness(args: Arguments) -> Result<()> {
    let circuit = finish_with_partition(args)?;
    report_diff(witness::diff(circuit, &mut binary_stdin())?)
}

fn seal(mut args: Arguments) -> Result<()> {
    let seal_type: SealType = args.value_from_str("--registered-proof")?;
    let sector = new_sector(&mut args)?;
    let seed = seed(&mut args)?;
    let out: PathBuf = args.value_from_str("-o")?;
    finish(args)?;
    write_file(&out, &porep::seal(seal_type, sector, seed)?.to_json()?)
}

fn seal_post(mut args: Arguments) -> Result<()> {
    let post_type: PostType = args.value_from_str("--registered-proof")?;
    let first = new_sector(&mut args)?;
    let count = args.opt_value_from_str("--sectors")?;
    let index = request::partition_index(&mut args)?;
    let seed = seed(&mut args)?;
    let out: PathBuf = args.value_from_str("-o")?;
    finish(args)?;
    if post_type.kind() == Kind::Winning && index > 0 {
        bail!(UsageError("--partition is for WindowPoSt".into()));
    }
    let count = count.unwrap_or(post_type.max_sectors());
    let post = post::seal(post_type, first, count, index, seed)?;
    write_file(&out, &vanilla::to_json(&post.entries)?)?;
    println!("{}", request::post_flags(&post, &out));
    Ok(())
}

fn seal_update(mut args: Arguments) -> Result<()> {
    let update_type: UpdateType = args.value_from_str("--registered-proof")?;
    let sector = new_sector(&mut args)?;
    let seed = seed(&mut args)?;
    let out: PathBuf = args.value_from_str("-o")?;
    finish(args)?;
    let update = snap::seal(update_type, sector, seed)?;
    write_file(&out, &vanilla::to_json(&update.entries)?)?;
    println!("{}", request::update_flags(&update, &out));
    Ok(())
}

fn check(args: Arguments) -> Result<()> {
    finish_with_request(args)?.check()?;
    println!("valid");
    Ok(())
}

fn seal_inputs(mut args: Arguments) -> Result<()> {
    let count = args.opt_value_from_str("--count")?.unwrap_or(100);
    let seed = seed(&mut args)?;
    let verbose = args.contains("--verbose");
    finish(args)?;
    porep::write_input_cases(&mut io::stdout(), count, seed, verbose)
}

fn setup(mut args: Arguments) -> Result<()> {
    let trapdoor = Trapdoor::from_seed(seed(&mut args)?);
    let dir: PathBuf = args.value_from_str("--params")?;
    groth16::setup(finish_with_id(args)?, &trapdoor, &dir)
}

fn prove(mut args: Arguments) -> Result<()> {
    let dir: PathBuf = args.value_from_str("--params")?;
    let unblinded = args.contains("--unblinded");
    let out: PathBuf = args.value_from_str("-o")?;
    let request = finish_with_request(args)?;
    let proof = if unblinded {
        request.prove_unblinded(&dir)?
    } else {
        request.prove(&dir)?
    };
    write_file(&out, &proof)
}

fn verify(mut args: Arguments) -> Result<()> {
    let dir: PathBuf = args.value_from_str("--params")?;
    let path: PathBuf = args.value_from_str("--proof")?;
    let request = finish_with_request(args)?;
    let proof = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    request.verify(&dir, &proof)?;
    println!("valid");
    Ok(())
}

fn predict(mut args: Arguments) -> Result<()> {
    let seed = seed(&mut args)?;
    let flags = RequestFlags::take(&mut args)?;
    let partition = batch_partition(&mut args)?;
    let samples = args.opt_value_from_str("--samples")?.unwrap_or(1000);
    let dir: PathBuf = args.value_from_str("-o")?;
    let id = finish_with_id(args)?;

    let mut assigned = None;
    if flags.name_a_file() {
        let request = flags.read()?;
        let its_id = request.circuit_id();
        if its_id != id {
            bail!("the request is for {its_id}, not for {id}");
        }
        assigned = Some(request.circuit(partition)?);
    }
    fs::create_dir_all(&dir).with_context(|| format!("cannot create {}", dir.display()))?;
    let prediction = predict::predict(id, assigned, seed, samples)?;
    write_file(&dir.join("vk"), &prediction.vk)?;
    if let Some(proof) = &prediction.proof {
        write_file(&dir.join("proof"), proof)?;
    }
    write_file(&dir.join("samples"), prediction.samples.as_bytes())
}

fn poseidon(mut args: Arguments) -> Result<()> {
    let seed = seed(&mut args)?;
    finish(args)?;
    poseidon::write_cases(&mut io::stdout(), seed)
}

fn seed(args: &mut Arguments) -> Result<u64> {
    Ok(args.opt_value_from_str("--seed")?.unwrap_or(1))
}

fn batch_partition(args: &mut Arguments) -> Result<usize> {
    Ok(args.opt_value_from_str("--batch-partition")?.unwrap_or(0))
}

fn new_sector(args: &mut Arguments) -> Result<Sector> {
    Ok(SectorFlags::take(args)?.or_number(1))
}

/// Refuses arguments that no one has taken.
fn finish(args: Arguments) -> Result<()> {
    match args.finish().first() {
        Some(extra) => bail!(UsageError(format!("unexpected argument {extra:?}"))),
        None => Ok(()),
    }
}

fn finish_with_id(mut args: Arguments) -> Result<CircuitId> {
    let id = args.free_from_str()?;
    finish(args)?;
    Ok(id)
}

fn finish_with_request(mut args: Arguments) -> Result<Box<dyn Request>> {
    let flags = RequestFlags::take(&mut args)?;
    finish(args)?;
    flags.read()
}

fn finish_with_partition(mut args: Arguments) -> Result<AnyCircuit> {
    let partition = batch_partition(&mut args)?;
    finish_with_request(args)?.circuit(partition)
}

fn report_diff(difference: Option<String>) -> Result<()> {
    match difference {
        Some(report) => {
            println!("{report}");
            bail!("the stream differs from the reference's")
        }
        None => {
            println!("equal");
            Ok(())
        }
    }
}

fn binary_stdin() -> impl Read + Send {
    BufReader::with_capacity(1 << 16, io::stdin())
}

fn binary_stdout() -> impl io::Write + Send {
    BufWriter::with_capacity(1 << 16, io::stdout())
}

fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}
