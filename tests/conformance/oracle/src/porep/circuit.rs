//! The reference's PoRep circuit.

use anyhow::Result;
use filecoin_proofs::parameters::public_params;
use filecoin_proofs::{DefaultPieceHasher, VanillaSealProof};
use filecoin_proofs_api::seal::VanillaSealProof::*;
use storage_proofs_core::compound_proof::CompoundProof;
use storage_proofs_porep::stacked::StackedCompound;

use super::{C1, SealType};
use crate::circuit::{AnyCircuit, Shaped, Tree};
use crate::sector::{SectorSize, with_tree};

type Compound<T> = StackedCompound<T, DefaultPieceHasher>;

pub fn blank(size: SectorSize) -> Result<AnyCircuit> {
    with_tree!(size, blank_over(size))
}

pub fn assigned(c1: &C1, k: usize) -> Result<AnyCircuit> {
    match &c1.output.vanilla_proofs {
        StackedDrg2KiBV1(proofs) | StackedDrg8MiBV1(proofs) | StackedDrg512MiBV1(proofs) => {
            assigned_over(c1, proofs, k)
        }
        StackedDrg32GiBV1(proofs) => assigned_over(c1, proofs, k),
        StackedDrg64GiBV1(proofs) => assigned_over(c1, proofs, k),
    }
}

fn blank_over<T: Tree>(size: SectorSize) -> Result<AnyCircuit> {
    let params = public_params::<T>(&SealType::first_of(size).config())?;
    let circuit = Compound::<T>::blank_circuit(&params);
    Ok(T::erase(Shaped::Porep(circuit.into())))
}

fn assigned_over<T: Tree>(
    c1: &C1,
    proofs: &[Vec<VanillaSealProof<T>>],
    k: usize,
) -> Result<AnyCircuit> {
    let params = public_params::<T>(&c1.seal_type.config())?;
    let circuit = Compound::<T>::circuit(&c1.public_inputs()?, (), &proofs[k], &params, Some(k))?;
    Ok(T::erase(Shaped::Porep(circuit.into())))
}
