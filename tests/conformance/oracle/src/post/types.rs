//! PoSt proof types, numbered as the chain numbers them.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, ensure};
use filecoin_proofs::parameters::{window_post_public_params, winning_post_public_params};
use filecoin_proofs::{PoStConfig, PoStType, SectorShapeBase};
use filecoin_proofs_api::RegisteredPoStProof::{self, *};
use storage_proofs_post::fallback::PublicParams;

use crate::circuit::{CircuitId, Kind};
use crate::sector::SectorSize;

/// What the chain calls V1_1 is V1_2 here.
const REGISTERED: [RegisteredPoStProof; 15] = [
    StackedDrgWinning2KiBV1,
    StackedDrgWinning8MiBV1,
    StackedDrgWinning512MiBV1,
    StackedDrgWinning32GiBV1,
    StackedDrgWinning64GiBV1,
    StackedDrgWindow2KiBV1,
    StackedDrgWindow8MiBV1,
    StackedDrgWindow512MiBV1,
    StackedDrgWindow32GiBV1,
    StackedDrgWindow64GiBV1,
    StackedDrgWindow2KiBV1_2,
    StackedDrgWindow8MiBV1_2,
    StackedDrgWindow512MiBV1_2,
    StackedDrgWindow32GiBV1_2,
    StackedDrgWindow64GiBV1_2,
];

#[derive(Clone, Copy)]
pub struct PostType(usize);

impl PostType {
    pub fn winning(size: SectorSize) -> Self {
        Self(size as usize)
    }

    /// The V1 type. Both versions share a circuit.
    pub fn window(size: SectorSize) -> Self {
        Self(SectorSize::ALL.len() + size as usize)
    }

    pub fn registered(self) -> RegisteredPoStProof {
        REGISTERED[self.0]
    }

    pub fn config(self) -> PoStConfig {
        self.registered().as_v1_config()
    }

    /// The circuit's geometry, which is the same whatever tree it is asked for with.
    pub fn params(self) -> Result<PublicParams> {
        match self.registered().typ() {
            PoStType::Window => window_post_public_params::<SectorShapeBase>(&self.config()),
            PoStType::Winning => winning_post_public_params::<SectorShapeBase>(&self.config()),
        }
    }

    pub fn kind(self) -> Kind {
        match self.registered().typ() {
            PoStType::Window => Kind::Window,
            PoStType::Winning => Kind::Winning,
        }
    }

    pub fn size(self) -> SectorSize {
        SectorSize::of_type(self.0)
    }

    pub fn circuit_id(self) -> CircuitId {
        CircuitId(self.kind(), self.size())
    }

    /// The most entries that a request may have.
    pub fn max_sectors(self) -> usize {
        self.registered().sector_count()
    }

    pub fn require_sectors(self, count: usize) -> Result<()> {
        let most = self.max_sectors();
        ensure!(
            (1..=most).contains(&count),
            "{count} sectors, expected 1 to {most}"
        );
        Ok(())
    }

    /// The reference finds a partition by its place in a list of all sectors. This is such
    /// a list, in which copies of the first of `sectors` stand for the earlier partitions.
    pub fn after_earlier_partitions<S: Clone>(self, index: u32, sectors: &[S]) -> Result<Vec<S>> {
        let earlier = index as usize * self.max_sectors();
        ensure!(earlier < 1 << 23, "partition {index} is too far along");
        let mut all = vec![sectors[0].clone(); earlier];
        all.extend_from_slice(sectors);
        Ok(all)
    }
}

impl fmt::Display for PostType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for PostType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = text.parse()?;
        ensure!(number < REGISTERED.len(), "PoSt types run from 0 to 14");
        Ok(Self(number))
    }
}
