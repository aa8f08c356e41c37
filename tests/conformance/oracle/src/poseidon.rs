//! Test vectors for the Poseidon hash of trees and columns.

use std::io::Write;

use anyhow::Result;
use blstrs::Scalar;
use ff::Field;
use filecoin_hashers::{
    POSEIDON_CONSTANTS_2, POSEIDON_CONSTANTS_4, POSEIDON_CONSTANTS_8, POSEIDON_CONSTANTS_11,
};
use neptune::poseidon::{Arity, Poseidon, PoseidonConstants};

use crate::seeded;

const RANDOM_CASES: usize = 3;

/// Writes lines of `arity in1 .. inN out`.
pub fn write_cases(out: &mut impl Write, seed: u64) -> Result<()> {
    write_arity(out, &POSEIDON_CONSTANTS_2, seed)?;
    write_arity(out, &POSEIDON_CONSTANTS_4, seed)?;
    write_arity(out, &POSEIDON_CONSTANTS_8, seed)?;
    write_arity(out, &POSEIDON_CONSTANTS_11, seed)
}

fn write_arity<A: Arity<Scalar>>(
    out: &mut impl Write,
    constants: &PoseidonConstants<Scalar, A>,
    seed: u64,
) -> Result<()> {
    let arity = constants.arity();
    let mut rng = seeded::rng(&format!("poseidon/{arity}"), seed);
    let mut cases = vec![vec![Scalar::ZERO; arity], vec![-Scalar::ONE; arity]];
    for _ in 0..RANDOM_CASES {
        cases.push((0..arity).map(|_| seeded::scalar(&mut rng)).collect());
    }
    for inputs in cases {
        let hash = Poseidon::new_with_preimage(&inputs, constants).hash();
        write!(out, "{arity}")?;
        for value in inputs.iter().chain([&hash]) {
            write!(out, " {}", hex::encode(value.to_bytes_le()))?;
        }
        writeln!(out)?;
    }
    Ok(())
}
