//! A request as cuzk-bench's flags: reading one, and printing one.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Error, Result, bail, ensure};
use hex::FromHex;
use pico_args::Arguments;

use super::UsageError;
use crate::circuit::Kind;
use crate::porep::{C1, SealRequest};
use crate::post::{PostRequest, PostType};
use crate::request::Request;
use crate::sector::Sector;
use crate::snap::UpdateRequest;
use crate::vanilla;

/// Every kind accepts all of these, and ignores those that do not apply to it.
pub struct RequestFlags {
    kind: Kind,
    c1: Option<PathBuf>,
    vanilla: Option<PathBuf>,
    registered_proof: Option<String>,
    sector: SectorFlags,
    partition_index: u32,
    randomness: Option<[u8; 32]>,
    comm_r_old: Option<[u8; 32]>,
    comm_r_new: Option<[u8; 32]>,
    comm_d_new: Option<[u8; 32]>,
}

impl RequestFlags {
    pub fn take(args: &mut Arguments) -> Result<Self> {
        Ok(Self {
            kind: args
                .opt_value_from_str(["-t", "--type"])?
                .unwrap_or(Kind::Porep),
            c1: args.opt_value_from_str("--c1")?,
            vanilla: args.opt_value_from_str("--vanilla")?,
            registered_proof: args.opt_value_from_str("--registered-proof")?,
            sector: SectorFlags::take(args)?,
            partition_index: partition_index(args)?,
            randomness: word(args, "--randomness")?,
            comm_r_old: word(args, "--comm-r-old")?,
            comm_r_new: word(args, "--comm-r-new")?,
            comm_d_new: word(args, "--comm-d-new")?,
        })
    }

    pub fn name_a_file(&self) -> bool {
        self.c1.is_some() || self.vanilla.is_some()
    }

    pub fn read(&self) -> Result<Box<dyn Request>> {
        Ok(match self.kind {
            Kind::Porep => Box::new(self.read_seal()?),
            Kind::Window | Kind::Winning => Box::new(self.read_post()?),
            Kind::Snap => Box::new(self.read_update()?),
        })
    }

    fn read_seal(&self) -> Result<SealRequest> {
        let c1 = C1::read(self.required(self.c1.as_ref(), "--c1")?)?;
        let sector = self.sector.or_number(c1.sector_number);
        Ok(SealRequest { c1, sector })
    }

    fn read_post(&self) -> Result<PostRequest> {
        let post_type: PostType = self.proof_type()?;
        ensure!(
            post_type.kind() == self.kind,
            "proof type {post_type} is not a {} type",
            self.kind
        );
        Ok(PostRequest {
            post_type,
            miner: self.sector.miner,
            randomness: self.randomness.unwrap_or_default(),
            partition_index: if self.kind == Kind::Window {
                self.partition_index
            } else {
                0
            },
            entries: self.entries()?,
        })
    }

    fn read_update(&self) -> Result<UpdateRequest> {
        Ok(UpdateRequest {
            update_type: self.proof_type()?,
            comm_r_old: self.required(self.comm_r_old, "--comm-r-old")?,
            comm_r_new: self.required(self.comm_r_new, "--comm-r-new")?,
            comm_d_new: self.required(self.comm_d_new, "--comm-d-new")?,
            entries: self.entries()?,
        })
    }

    fn proof_type<T: FromStr<Err = Error>>(&self) -> Result<T> {
        let parsed = self.registered_proof.as_deref().unwrap_or("0").parse();
        parsed.map_err(|error| UsageError(format!("--registered-proof: {error}")).into())
    }

    fn entries(&self) -> Result<Vec<vanilla::Entry>> {
        vanilla::read(self.required(self.vanilla.as_ref(), "--vanilla")?)
    }

    fn required<T>(&self, value: Option<T>, flag: &str) -> Result<T> {
        match value {
            Some(value) => Ok(value),
            None => bail!(UsageError(format!("--type {} needs {flag}", self.kind))),
        }
    }
}

pub struct SectorFlags {
    miner: u64,
    number: Option<u64>,
}

impl SectorFlags {
    pub fn take(args: &mut Arguments) -> Result<Self> {
        Ok(Self {
            miner: args.opt_value_from_str("--miner-id")?.unwrap_or(1000),
            number: args.opt_value_from_str("--sector-num")?,
        })
    }

    pub fn or_number(&self, default: u64) -> Sector {
        Sector {
            miner: self.miner,
            number: self.number.unwrap_or(default),
        }
    }
}

pub fn partition_index(args: &mut Arguments) -> Result<u32> {
    Ok(args.opt_value_from_str("--partition")?.unwrap_or(0))
}

fn word(args: &mut Arguments, flag: &'static str) -> Result<Option<[u8; 32]>> {
    Ok(args.opt_value_from_fn(flag, |text| <[u8; 32]>::from_hex(text))?)
}

/// The flags of `request`, whose entries are in `path`.
pub fn post_flags(request: &PostRequest, path: &Path) -> String {
    let mut flags = format!(
        "--type {} --vanilla {} --registered-proof {} --miner-id {} --randomness {}",
        request.post_type.kind(),
        quoted(path),
        request.post_type,
        request.miner,
        hex::encode(request.randomness),
    );
    if request.partition_index > 0 {
        flags += &format!(" --partition {}", request.partition_index);
    }
    flags
}

pub fn update_flags(request: &UpdateRequest, path: &Path) -> String {
    format!(
        "--type snap --vanilla {} --registered-proof {} --comm-r-old {} --comm-r-new {} --comm-d-new {}",
        quoted(path),
        request.update_type,
        hex::encode(request.comm_r_old),
        hex::encode(request.comm_r_new),
        hex::encode(request.comm_d_new),
    )
}

/// As one word of a shell command, quoted only if it must be.
fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text
        .chars()
        .all(|c| c.is_alphanumeric() || "/._+-".contains(c))
    {
        return text.into();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
