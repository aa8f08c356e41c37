//! The reference's verification of vanilla proofs. It derives parents node by node, so it
//! needs no parent cache, which would take 56 GiB for a 32 GiB sector.

use anyhow::{Result, ensure};
use filecoin_proofs::parameters::public_params;
use filecoin_proofs::{DefaultPieceHasher, DefaultTreeHasher, VanillaSealProof};
use filecoin_proofs_api::seal::VanillaSealProof::*;
use storage_proofs_core::proof::ProofScheme;
use storage_proofs_porep::stacked::{StackedDrg, generate_replica_id};

use super::C1;
use crate::circuit::Tree;
use crate::sector::Sector;

/// Succeeds if `c1` opens every challenge of every partition of `sector` correctly.
pub fn check(c1: &C1, sector: Sector) -> Result<()> {
    let replica_id = generate_replica_id::<DefaultTreeHasher, _>(
        &sector.prover_id(),
        sector.number,
        &c1.output.ticket,
        c1.output.comm_d,
        &c1.seal_type.config().porep_id,
    );
    ensure!(
        replica_id == c1.output.replica_id,
        "the replica id is not that of miner {}, sector {}",
        sector.miner,
        sector.number,
    );
    let valid = match &c1.output.vanilla_proofs {
        StackedDrg2KiBV1(proofs) | StackedDrg8MiBV1(proofs) | StackedDrg512MiBV1(proofs) => {
            is_valid(c1, proofs)
        }
        StackedDrg32GiBV1(proofs) => is_valid(c1, proofs),
        StackedDrg64GiBV1(proofs) => is_valid(c1, proofs),
    };
    ensure!(valid?, "the reference rejects the vanilla proofs");
    Ok(())
}

fn is_valid<T: Tree>(c1: &C1, proofs: &[Vec<VanillaSealProof<T>>]) -> Result<bool> {
    let params = public_params::<T>(&c1.seal_type.config())?;
    StackedDrg::<T, DefaultPieceHasher>::verify_all_partitions(
        &params,
        &c1.public_inputs()?,
        proofs,
    )
}
