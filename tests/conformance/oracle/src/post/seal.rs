//! Makes a PoSt request from really sealed sectors.

use anyhow::{Context, Result};
use filecoin_proofs_api::post::{
    generate_fallback_sector_challenges, generate_single_vanilla_proof,
};
use filecoin_proofs_api::{PrivateReplicaInfo, SectorId};
use rand::Rng;

use super::{PostRequest, PostType};
use crate::porep::SealType;
use crate::replica::Replica;
use crate::request::Request;
use crate::sector::Sector;
use crate::seeded;

/// Seals `count` sectors, numbered from `first`. Their data and the randomness follow
/// from `seed`.
pub fn seal(
    post_type: PostType,
    first: Sector,
    count: usize,
    partition_index: u32,
    seed: u64,
) -> Result<PostRequest> {
    post_type.require_sectors(count)?;
    let mut rng = seeded::rng(&format!("post/{post_type}"), seed);
    let randomness = seeded::scalar(&mut rng).to_bytes_le();
    let config = SealType::first_of(post_type.size()).config();
    let mut replicas = Vec::new();
    for offset in 0..count as u64 {
        let number = first
            .number
            .checked_add(offset)
            .context("sector numbers run out")?;
        let sector = Sector { number, ..first };
        replicas.push(Replica::new(config.clone(), sector, rng.r#gen(), &mut rng)?);
    }

    let registered = post_type.registered();
    let ids: Vec<SectorId> = replicas.iter().map(|r| r.sector.number.into()).collect();
    // A sector that is listed twice gets the challenges of its last place.
    let listed = post_type.after_earlier_partitions(partition_index, &ids)?;
    let challenges =
        generate_fallback_sector_challenges(registered, &randomness, &listed, first.prover_id())?;
    let open = |(replica, id): (&Replica, SectorId)| {
        let Replica {
            files, commitments, ..
        } = replica;
        let info = PrivateReplicaInfo::new(
            registered,
            commitments.comm_r,
            files.cache.clone(),
            files.sealed.clone(),
        );
        generate_single_vanilla_proof(registered, id, &info, &challenges[&id])
    };
    let request = PostRequest {
        post_type,
        miner: first.miner,
        randomness,
        partition_index,
        entries: replicas.iter().zip(ids).map(open).collect::<Result<_>>()?,
    };
    request.check()?;
    Ok(request)
}
