//! Makes a C1 output from a really sealed sector.

use anyhow::Result;
use filecoin_proofs::parameters::public_params;
use filecoin_proofs::{SealCommitPhase1Output, SectorShapeBase, Ticket, seal_commit_phase1};
use filecoin_proofs_api::ApiFeature;
use filecoin_proofs_api::seal::{self as api, VanillaSealProof};
use rand::Rng;

use super::check::check;
use super::{C1, SealType};
use crate::replica::Replica;
use crate::sector::{Sector, SectorSize};
use crate::seeded;

/// The data, the ticket and the challenge seed all follow from `seed`.
pub fn seal(seal_type: SealType, sector: Sector, seed: u64) -> Result<C1> {
    let mut rng = seeded::rng("seal", seed);
    let (ticket, challenge_seed) = rng.r#gen();

    // The challenge rule plays no part until the commit phase.
    let mut config = seal_type.config();
    let synthetic = config.feature_enabled(ApiFeature::SyntheticPoRep);
    config.api_features.clear();
    let replica = Replica::new(config, sector, ticket, &mut rng)?;
    let opened = replica.open(challenge_seed)?;

    let tag_with_size = match seal_type.size() {
        SectorSize::KiB2 => VanillaSealProof::StackedDrg2KiBV1,
        SectorSize::MiB8 => VanillaSealProof::StackedDrg8MiBV1,
        _ => VanillaSealProof::StackedDrg512MiBV1,
    };
    let mut c1 = C1 {
        seal_type,
        sector_number: sector.number,
        output: api::SealCommitPhase1Output {
            registered_proof: seal_type.registered(),
            vanilla_proofs: tag_with_size(opened.vanilla_proofs),
            comm_r: opened.comm_r,
            comm_d: opened.comm_d,
            replica_id: opened.replica_id,
            seed: opened.seed,
            ticket: opened.ticket,
        },
    };
    if synthetic {
        c1.output.vanilla_proofs = tag_with_size(vec![replica.open_synthetic(&c1)?]);
    }
    check(&c1, sector)?;
    Ok(c1)
}

impl Replica {
    /// Opens the interactive challenges of `seed`.
    fn open(&self, seed: Ticket) -> Result<SealCommitPhase1Output<SectorShapeBase>> {
        seal_commit_phase1(
            &self.config,
            &self.files.cache,
            &self.files.sealed,
            self.sector.prover_id(),
            self.sector.number.into(),
            self.ticket,
            seed,
            self.commitments.clone(),
            &self.pieces,
        )
    }

    /// Opens the synthetic challenges of `c1`, which has one partition.
    ///
    /// The reference would open all 2^18 candidates, some gigabytes, to pick out two. An
    /// opening depends on its node alone, so we find for each challenge an interactive seed
    /// that draws the same node first.
    fn open_synthetic(
        &self,
        c1: &C1,
    ) -> Result<Vec<filecoin_proofs::VanillaSealProof<SectorShapeBase>>> {
        let interactive = public_params::<SectorShapeBase>(&self.config)?.challenges;
        let synthetic = public_params::<SectorShapeBase>(&c1.seal_type.config())?.challenges;
        let nodes = usize::from(self.config.padded_bytes_amount()) / 32;
        let mut inputs = c1.public_inputs()?;
        let mut rng = seeded::rng("synthetic search", 0);

        let mut openings = Vec::new();
        for node in inputs.challenges(&synthetic, nodes, Some(0)) {
            let seed = loop {
                let seed = rng.r#gen();
                inputs.seed = Some(seed);
                if inputs.challenges(&interactive, nodes, Some(0))[0] == node {
                    break seed;
                }
            };
            openings.push(self.open(seed)?.vanilla_proofs[0].swap_remove(0));
        }
        Ok(openings)
    }
}
