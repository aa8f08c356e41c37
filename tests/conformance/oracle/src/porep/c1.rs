//! The output of a seal's first commit phase, and Curio's JSON envelope for it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use filecoin_hashers::poseidon::PoseidonDomain;
use filecoin_hashers::sha256::Sha256Domain;
use filecoin_proofs::as_safe_commitment;
use filecoin_proofs_api::seal::{SealCommitPhase1Output, VanillaSealProof};
use serde::{Deserialize, Serialize};
use storage_proofs_porep::stacked::{self, Tau};

use super::SealType;
use crate::sector::SectorSize;

pub type PublicInputs = stacked::PublicInputs<PoseidonDomain, Sha256Domain>;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Envelope {
    sector_num: u64,
    phase1_out: String,
    sector_size: u64,
}

pub struct C1 {
    pub seal_type: SealType,
    /// The envelope's, which nothing inside it need agree with.
    pub sector_number: u64,
    pub output: SealCommitPhase1Output,
}

impl C1 {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || Self::from_json(&fs::read(path)?);
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    fn from_json(json: &[u8]) -> Result<Self> {
        let envelope: Envelope = serde_json::from_slice(json).context("envelope")?;
        let inner = BASE64_STANDARD
            .decode(envelope.phase1_out)
            .context("Phase1Out")?;
        let output: SealCommitPhase1Output = serde_json::from_slice(&inner).context("Phase1Out")?;
        let seal_type = SealType::from_registered(output.registered_proof)?;

        let (size, partitions) = match &output.vanilla_proofs {
            VanillaSealProof::StackedDrg2KiBV1(proofs) => (SectorSize::KiB2, proofs.len()),
            VanillaSealProof::StackedDrg8MiBV1(proofs) => (SectorSize::MiB8, proofs.len()),
            VanillaSealProof::StackedDrg512MiBV1(proofs) => (SectorSize::MiB512, proofs.len()),
            VanillaSealProof::StackedDrg32GiBV1(proofs) => (SectorSize::GiB32, proofs.len()),
            VanillaSealProof::StackedDrg64GiBV1(proofs) => (SectorSize::GiB64, proofs.len()),
        };
        ensure!(
            size == seal_type.size(),
            "the vanilla proofs are for another sector size"
        );
        let expected = seal_type.partitions();
        ensure!(
            partitions == expected,
            "{partitions} partitions, expected {expected}"
        );
        Ok(Self {
            seal_type,
            sector_number: envelope.sector_num,
            output,
        })
    }

    pub fn to_json(&self) -> Result<Vec<u8>> {
        Ok(serde_json::to_vec(&Envelope {
            sector_num: self.sector_number,
            phase1_out: BASE64_STANDARD.encode(serde_json::to_vec(&self.output)?),
            sector_size: self.output.registered_proof.sector_size().into(),
        })?)
    }

    pub fn public_inputs(&self) -> Result<PublicInputs> {
        let tau = Tau {
            comm_d: as_safe_commitment(&self.output.comm_d, "comm_d")?,
            comm_r: as_safe_commitment(&self.output.comm_r, "comm_r")?,
        };
        Ok(PublicInputs {
            replica_id: self.output.replica_id,
            seed: Some(self.output.seed),
            tau: Some(tau),
            k: None,
        })
    }
}
