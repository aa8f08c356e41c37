//! Test vectors for the public inputs of a seal, which need no sector.

use std::io::Write;

use anyhow::Result;
use filecoin_proofs_api::seal::get_seal_inputs;
use rand::Rng;
use sha2::{Digest, Sha256};

use super::SealType;
use crate::sector::Sector;
use crate::seeded;

/// Writes `count` lines of `type miner sector ticket seed comm_d comm_r sha256` for each
/// type. A smaller count gives the first cases of a larger one. With `verbose`, each is
/// followed by indented lines of `partition position input`.
pub fn write_input_cases(
    out: &mut impl Write,
    count: usize,
    seed: u64,
    verbose: bool,
) -> Result<()> {
    for seal_type in SealType::all() {
        let mut rng = seeded::rng(&format!("seal-inputs/{seal_type}"), seed);
        for _ in 0..count {
            write_case(out, seal_type, &mut rng, verbose)?;
        }
    }
    Ok(())
}

fn write_case(
    out: &mut impl Write,
    seal_type: SealType,
    rng: &mut impl Rng,
    verbose: bool,
) -> Result<()> {
    let sector = Sector {
        miner: any_length(rng),
        number: any_length(rng),
    };
    let (ticket, seed): ([u8; 32], [u8; 32]) = rng.r#gen();
    let comm_d = seeded::scalar(rng).to_bytes_le();
    let comm_r = seeded::scalar(rng).to_bytes_le();
    let partitions = get_seal_inputs(
        seal_type.registered(),
        comm_r,
        comm_d,
        sector.prover_id(),
        sector.number.into(),
        ticket,
        seed,
    )?;

    let mut hash = Sha256::new();
    for input in partitions.iter().flatten() {
        hash.update(input.to_bytes_le());
    }
    let fields = [ticket, seed, comm_d, comm_r, hash.finalize().into()].map(hex::encode);
    writeln!(
        out,
        "{seal_type} {} {} {}",
        sector.miner,
        sector.number,
        fields.join(" ")
    )?;
    if verbose {
        for (k, inputs) in partitions.iter().enumerate() {
            for (i, input) in inputs.iter().enumerate() {
                writeln!(out, "  {k} {i} {}", hex::encode(input.to_bytes_le()))?;
            }
        }
    }
    Ok(())
}

/// A number of 1 to 63 bits, so that prover ids of every length occur.
fn any_length(rng: &mut impl Rng) -> u64 {
    (rng.r#gen::<u64>() | 1 << 63) >> rng.gen_range(1..64u32)
}
