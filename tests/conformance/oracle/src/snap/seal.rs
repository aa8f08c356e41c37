//! Makes an update request by really sealing a sector and updating it.

use std::fs::File;

use anyhow::Result;
use filecoin_proofs::{SectorShapeBase, encode_into, generate_partition_proofs};
use rand::Rng;

use super::{UpdateRequest, UpdateType};
use crate::porep::SealType;
use crate::replica::{Files, Replica};
use crate::request::Request;
use crate::sector::Sector;
use crate::seeded;

/// The old and the new data follow from `seed`.
pub fn seal(update_type: UpdateType, sector: Sector, seed: u64) -> Result<UpdateRequest> {
    let mut rng = seeded::rng("update", seed);
    let seal_config = SealType::first_of(update_type.0).config();
    let key = Replica::new(seal_config, sector, rng.r#gen(), &mut rng)?;

    let config = update_type.config();
    let (old, new) = (&key.files, Files::new()?);
    let pieces = new.stage(&key.config, &mut rng)?;
    File::create(&new.sealed)?.set_len(config.sector_size.into())?;
    let encoded = encode_into::<SectorShapeBase>(
        &config,
        &new.sealed,
        &new.cache,
        &old.sealed,
        &old.cache,
        &new.staged,
        &pieces,
    )?;
    let partitions = generate_partition_proofs::<SectorShapeBase>(
        config,
        key.commitments.comm_r,
        encoded.comm_r_new,
        encoded.comm_d_new,
        &old.sealed,
        &old.cache,
        &new.sealed,
        &new.cache,
    )?;

    let entries = partitions.iter().map(bincode::serialize);
    let request = UpdateRequest {
        update_type,
        comm_r_old: key.commitments.comm_r,
        comm_r_new: encoded.comm_r_new,
        comm_d_new: encoded.comm_d_new,
        entries: entries.collect::<Result<_, _>>()?,
    };
    request.check()?;
    Ok(request)
}
