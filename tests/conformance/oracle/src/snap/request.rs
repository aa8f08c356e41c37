//! A request for the proof of an update, and the reference's prover and verifiers for it.

use std::path::Path;

use anyhow::{Result, ensure};
use filecoin_proofs_api::{Commitment, PartitionProofBytes, update as api};

use super::{UpdateType, circuit};
use crate::circuit::{AnyCircuit, CircuitId, Kind};
use crate::request::Request;
use crate::vanilla::Entry;

pub struct UpdateRequest {
    pub update_type: UpdateType,
    pub comm_r_old: Commitment,
    pub comm_r_new: Commitment,
    pub comm_d_new: Commitment,
    pub entries: Vec<Entry>,
}

impl UpdateRequest {
    /// Fails unless there is one for each partition.
    pub(super) fn all_entries(&self) -> Result<&[Entry]> {
        let (count, expected) = (self.entries.len(), self.partitions());
        ensure!(count == expected, "{count} partitions, expected {expected}");
        Ok(&self.entries)
    }

    fn partition_proofs(&self) -> Result<Vec<PartitionProofBytes>> {
        let entries = self.all_entries()?.iter().cloned();
        Ok(entries.map(PartitionProofBytes).collect())
    }
}

impl Request for UpdateRequest {
    fn circuit_id(&self) -> CircuitId {
        CircuitId(Kind::Snap, self.update_type.0)
    }

    fn partitions(&self) -> usize {
        self.update_type.params().partition_count
    }

    fn assigned(&self, partition: usize) -> Result<AnyCircuit> {
        circuit::assigned(self, partition)
    }

    fn check(&self) -> Result<()> {
        let valid = api::verify_partition_proofs(
            self.update_type.registered(),
            &self.partition_proofs()?,
            self.comm_r_old,
            self.comm_r_new,
            self.comm_d_new,
        )?;
        ensure!(valid, "the reference rejects the vanilla proofs");
        Ok(())
    }

    fn run_prover(&self) -> Result<Vec<u8>> {
        let proof = api::generate_empty_sector_update_proof_with_vanilla(
            self.update_type.registered(),
            self.partition_proofs()?,
            self.comm_r_old,
            self.comm_r_new,
            self.comm_d_new,
        )?;
        Ok(proof.0)
    }

    fn run_verifier(&self, _vk: &Path, proof: &[u8]) -> Result<bool> {
        api::verify_empty_sector_update_proof(
            self.update_type.registered(),
            proof,
            self.comm_r_old,
            self.comm_r_new,
            self.comm_d_new,
        )
    }
}
