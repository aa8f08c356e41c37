//! Seal proof types, numbered as the chain numbers them.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, anyhow, ensure};
use filecoin_proofs::PoRepConfig;
use filecoin_proofs_api::RegisteredSealProof::{self, *};

use crate::circuit::{CircuitId, Kind};
use crate::sector::SectorSize;

const REGISTERED: [RegisteredSealProof; 15] = [
    StackedDrg2KiBV1,
    StackedDrg8MiBV1,
    StackedDrg512MiBV1,
    StackedDrg32GiBV1,
    StackedDrg64GiBV1,
    StackedDrg2KiBV1_1,
    StackedDrg8MiBV1_1,
    StackedDrg512MiBV1_1,
    StackedDrg32GiBV1_1,
    StackedDrg64GiBV1_1,
    StackedDrg2KiBV1_1_Feat_SyntheticPoRep,
    StackedDrg8MiBV1_1_Feat_SyntheticPoRep,
    StackedDrg512MiBV1_1_Feat_SyntheticPoRep,
    StackedDrg32GiBV1_1_Feat_SyntheticPoRep,
    StackedDrg64GiBV1_1_Feat_SyntheticPoRep,
];

/// A seal type that kiln proves: any but the non-interactive ones.
#[derive(Clone, Copy)]
pub struct SealType(usize);

impl SealType {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..REGISTERED.len()).map(Self)
    }

    /// The V1 type. All types of one size share a circuit.
    pub fn first_of(size: SectorSize) -> Self {
        Self(size as usize)
    }

    pub fn from_registered(registered: RegisteredSealProof) -> Result<Self> {
        Self::all()
            .find(|candidate| candidate.registered() == registered)
            .ok_or_else(|| anyhow!("{registered:?} is not supported"))
    }

    pub fn registered(self) -> RegisteredSealProof {
        REGISTERED[self.0]
    }

    pub fn config(self) -> PoRepConfig {
        self.registered().as_v1_config()
    }

    pub fn size(self) -> SectorSize {
        SectorSize::of_type(self.0)
    }

    pub fn circuit_id(self) -> CircuitId {
        CircuitId(Kind::Porep, self.size())
    }

    pub fn partitions(self) -> usize {
        self.registered().partitions().into()
    }
}

impl fmt::Display for SealType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for SealType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = text.parse()?;
        ensure!(number < REGISTERED.len(), "seal types run from 0 to 14");
        Ok(Self(number))
    }
}
