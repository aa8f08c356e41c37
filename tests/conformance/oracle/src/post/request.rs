//! A request for one partition of a PoSt, and the reference's prover and verifiers for it.

use std::path::Path;

use anyhow::Result;
use blstrs::Scalar;
use filecoin_hashers::poseidon::PoseidonDomain;
use filecoin_proofs::{ChallengeSeed, as_safe_commitment};
use filecoin_proofs_api::{PublicReplicaInfo, post as api};
use storage_proofs_post::fallback::{PublicInputs, PublicSector};

use super::{PostType, circuit};
use crate::circuit::{AnyCircuit, CircuitId, Kind};
use crate::groth16;
use crate::request::Request;
use crate::sector::prover_id;
use crate::vanilla::{self, Entry};

pub struct PostRequest {
    pub post_type: PostType,
    pub miner: u64,
    pub randomness: ChallengeSeed,
    /// Zero for WinningPoSt.
    pub partition_index: u32,
    pub entries: Vec<Entry>,
}

impl PostRequest {
    /// Each entry starts with its sector's number and commitment.
    fn sectors(&self) -> Result<Vec<PublicSector<PoseidonDomain>>> {
        self.post_type.require_sectors(self.entries.len())?;
        vanilla::decode_all(&self.entries)
    }

    /// What is proved. A WinningPoSt's sector is listed once for each challenge, as the
    /// circuit sees it; listed once, only its first challenge would be checked.
    pub(super) fn statement(&self) -> Result<PublicInputs<PoseidonDomain>> {
        let mut sectors = self.sectors()?;
        if self.post_type.kind() == Kind::Winning {
            sectors = vec![sectors[0].clone(); self.post_type.params()?.sector_count];
        }
        Ok(PublicInputs {
            randomness: as_safe_commitment(&self.randomness, "randomness")?,
            prover_id: as_safe_commitment(&prover_id(self.miner), "prover id")?,
            sectors,
            k: Some(self.partition_index as usize),
        })
    }
}

impl Request for PostRequest {
    fn circuit_id(&self) -> CircuitId {
        self.post_type.circuit_id()
    }

    fn partitions(&self) -> usize {
        1
    }

    fn assigned(&self, _partition: usize) -> Result<AnyCircuit> {
        circuit::assigned(self)
    }

    fn check(&self) -> Result<()> {
        circuit::assigned(self).map(drop)
    }

    fn run_prover(&self) -> Result<Vec<u8>> {
        let Self {
            randomness,
            entries,
            ..
        } = self;
        let (registered, prover) = (self.post_type.registered(), prover_id(self.miner));
        self.post_type.require_sectors(entries.len())?;
        if self.post_type.kind() == Kind::Winning {
            let mut proofs =
                api::generate_winning_post_with_vanilla(registered, randomness, prover, entries)?;
            return Ok(proofs.remove(0).1);
        }
        let index = self.partition_index as usize;
        Ok(api::generate_single_window_post_with_vanilla(
            registered, randomness, prover, entries, index,
        )?
        .0)
    }

    fn run_verifier(&self, vk: &Path, proof: &[u8]) -> Result<bool> {
        let sectors = self.sectors()?;
        // The top-level call sorts the sectors, and starts from partition 0.
        let ascending = sectors.windows(2).all(|pair| pair[0].id < pair[1].id);
        if self.partition_index > 0 || !ascending {
            return groth16::verify(vk, proof, &circuit::public_inputs(self)?);
        }

        let (registered, prover) = (self.post_type.registered(), prover_id(self.miner));
        let replica = |comm_r: PoseidonDomain| {
            PublicReplicaInfo::new(registered, Scalar::from(comm_r).to_bytes_le())
        };
        let replicas = sectors.iter().map(|s| (s.id, replica(s.comm_r))).collect();
        match self.post_type.kind() {
            Kind::Winning => api::verify_winning_post(&self.randomness, proof, &replicas, prover),
            _ => {
                api::verify_window_post(&self.randomness, &[(registered, proof)], &replicas, prover)
            }
        }
    }
}
