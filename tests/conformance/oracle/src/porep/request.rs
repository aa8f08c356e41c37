//! A request for the proof of a seal, and the reference's prover and verifier for it.

use std::path::Path;

use anyhow::Result;
use filecoin_proofs::{SealCommitPhase1Output, VanillaSealProof, seal_commit_phase2};
use filecoin_proofs_api::seal::{VanillaSealProof::*, verify_seal};

use super::check::check;
use super::{C1, circuit};
use crate::circuit::{AnyCircuit, CircuitId, Tree};
use crate::request::Request;
use crate::sector::Sector;

pub struct SealRequest {
    pub c1: C1,
    pub sector: Sector,
}

impl Request for SealRequest {
    fn circuit_id(&self) -> CircuitId {
        self.c1.seal_type.circuit_id()
    }

    fn partitions(&self) -> usize {
        self.c1.seal_type.partitions()
    }

    fn assigned(&self, partition: usize) -> Result<AnyCircuit> {
        circuit::assigned(&self.c1, partition)
    }

    fn check(&self) -> Result<()> {
        check(&self.c1, self.sector)
    }

    fn run_prover(&self) -> Result<Vec<u8>> {
        let (c1, sector) = (&self.c1, self.sector);
        match &c1.output.vanilla_proofs {
            StackedDrg2KiBV1(proofs) | StackedDrg8MiBV1(proofs) | StackedDrg512MiBV1(proofs) => {
                commit(c1, proofs, sector)
            }
            StackedDrg32GiBV1(proofs) => commit(c1, proofs, sector),
            StackedDrg64GiBV1(proofs) => commit(c1, proofs, sector),
        }
    }

    fn run_verifier(&self, _vk: &Path, proof: &[u8]) -> Result<bool> {
        let Self { c1, sector } = self;
        verify_seal(
            c1.seal_type.registered(),
            c1.output.comm_r,
            c1.output.comm_d,
            sector.prover_id(),
            sector.number.into(),
            c1.output.ticket,
            c1.output.seed,
            proof,
        )
    }
}

fn commit<T: Tree>(
    c1: &C1,
    proofs: &[Vec<VanillaSealProof<T>>],
    sector: Sector,
) -> Result<Vec<u8>> {
    let phase1 = SealCommitPhase1Output {
        vanilla_proofs: proofs.to_vec(),
        comm_r: c1.output.comm_r,
        comm_d: c1.output.comm_d,
        replica_id: c1.output.replica_id,
        seed: c1.output.seed,
        ticket: c1.output.ticket,
    };
    let config = c1.seal_type.config();
    Ok(seal_commit_phase2(&config, phase1, sector.prover_id(), sector.number.into())?.proof)
}
