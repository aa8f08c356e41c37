//! Really seals a small sector of random data, in a temporary directory.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use filecoin_proofs::{
    PieceInfo, PoRepConfig, SECTOR_SIZE_512_MIB, SealPreCommitOutput, SectorShapeBase, Ticket,
    add_piece, seal_pre_commit_phase1, seal_pre_commit_phase2,
};
use rand::RngCore;
use tempfile::TempDir;

use crate::sector::Sector;

/// The first replica of a run must outlive the sealing of the others, since the reference
/// keeps its table of parents there.
pub struct Replica {
    pub files: Files,
    pub config: PoRepConfig,
    pub sector: Sector,
    pub ticket: Ticket,
    pub pieces: [PieceInfo; 1],
    pub commitments: SealPreCommitOutput,
}

impl Replica {
    pub fn new(
        config: PoRepConfig,
        sector: Sector,
        ticket: Ticket,
        rng: &mut (dyn RngCore + 'static),
    ) -> Result<Self> {
        ensure!(
            u64::from(config.sector_size) <= SECTOR_SIZE_512_MIB,
            "only sectors of up to 512 MiB can be sealed"
        );
        let files = Files::new()?;
        // By default the table is left in /var/tmp. The setting is read once.
        // SAFETY: between the reference's calls, its threads are idle.
        unsafe { std::env::set_var("FIL_PROOFS_PARENT_CACHE", files.dir.path().join("parents")) };
        let pieces = files.stage(&config, rng)?;
        let labels = seal_pre_commit_phase1::<_, _, _, SectorShapeBase>(
            &config,
            &files.cache,
            &files.staged,
            &files.sealed,
            sector.prover_id(),
            sector.number.into(),
            ticket,
            &pieces,
        )?;
        let commitments = seal_pre_commit_phase2(&config, labels, &files.cache, &files.sealed)?;
        Ok(Self {
            files,
            config,
            sector,
            ticket,
            pieces,
            commitments,
        })
    }
}

/// One sector's files, which are removed when this is dropped.
pub struct Files {
    pub staged: PathBuf,
    pub sealed: PathBuf,
    pub cache: PathBuf,
    dir: TempDir,
}

impl Files {
    pub fn new() -> Result<Self> {
        let prepare = || {
            let dir = TempDir::with_prefix("kiln-oracle-")?;
            let [staged, sealed, cache] =
                ["staged", "sealed", "cache"].map(|name| dir.path().join(name));
            File::create(&sealed)?;
            fs::create_dir(&cache)?;
            io::Result::Ok(Self {
                staged,
                sealed,
                cache,
                dir,
            })
        };
        prepare().context("cannot prepare a temporary directory")
    }

    /// Fills the sector with one piece of random data.
    pub fn stage(
        &self,
        config: &PoRepConfig,
        rng: &mut (dyn RngCore + 'static),
    ) -> Result<[PieceInfo; 1]> {
        let size = config.unpadded_bytes_amount();
        let mut staged = BufWriter::new(File::create(&self.staged)?);
        let (piece, _) = add_piece(rng.take(size.into()), &mut staged, size, &[])?;
        staged.flush()?;
        Ok([piece])
    }
}
