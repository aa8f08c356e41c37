//! Names for the reference's circuits, and one type that holds any of them.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, anyhow};
use bellperson::{Circuit, ConstraintSystem, SynthesisError};
use blstrs::Scalar;
use filecoin_proofs::{
    DefaultPieceHasher, DefaultTreeHasher, MerkleTreeTrait, SectorShape32GiB, SectorShape64GiB,
    SectorShapeBase,
};
use storage_proofs_porep::stacked::StackedCircuit;
use storage_proofs_post::fallback::FallbackPoStCircuit;
use storage_proofs_update::EmptySectorUpdateCircuit;

use crate::porep::{self, SealType};
use crate::post::{self, PostType};
use crate::sector::SectorSize;
use crate::snap::{self, UpdateType};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Porep,
    Window,
    Winning,
    Snap,
}

impl Kind {
    const ALL: [Self; 4] = [Self::Porep, Self::Window, Self::Winning, Self::Snap];

    /// What `--type` accepts. The first is the one in circuit ids.
    fn names(self) -> [&'static str; 3] {
        match self {
            Self::Porep => ["porep", "porep-c2", "seal-commit"],
            Self::Window => ["wpost", "window-post", "windowpost"],
            Self::Winning => ["winning", "winning-post", "winningpost"],
            Self::Snap => ["snap", "snap-deals", "update"],
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.names()[0])
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let name = name.to_ascii_lowercase();
        let mut kinds = Self::ALL.into_iter();
        kinds
            .find(|kind| kind.names().contains(&name.as_str()))
            .ok_or_else(|| anyhow!("unknown kind of proof"))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct CircuitId(pub Kind, pub SectorSize);

impl CircuitId {
    /// The circuit without a witness.
    pub fn blank(self) -> Result<AnyCircuit> {
        let Self(kind, size) = self;
        match kind {
            Kind::Porep => porep::blank(size),
            Kind::Window => post::blank(PostType::window(size)),
            Kind::Winning => post::blank(PostType::winning(size)),
            Kind::Snap => Ok(snap::blank(UpdateType(size))),
        }
    }

    /// What the official parameter files are named after.
    pub fn cache_id(self) -> Result<String> {
        let Self(kind, size) = self;
        match kind {
            Kind::Porep => SealType::first_of(size).registered().circuit_identifier(),
            Kind::Window => PostType::window(size).registered().circuit_identifier(),
            Kind::Winning => PostType::winning(size).registered().circuit_identifier(),
            Kind::Snap => Ok(snap::cache_id(UpdateType(size))),
        }
    }
}

impl fmt::Display for CircuitId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-{}", self.0, self.1.suffix())
    }
}

impl FromStr for CircuitId {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let ids_of = |kind| SectorSize::ALL.map(|size| Self(kind, size));
        let mut ids = Kind::ALL.into_iter().flat_map(ids_of);
        ids.find(|id| id.to_string() == name)
            .ok_or_else(|| anyhow!("unknown circuit"))
    }
}

/// The shape of trees C and R, on which the type of every circuit depends.
pub trait Tree: MerkleTreeTrait<Hasher = DefaultTreeHasher> + Sized + 'static {
    fn erase(circuit: Shaped<Self>) -> AnyCircuit;
}

impl Tree for SectorShapeBase {
    fn erase(circuit: Shaped<Self>) -> AnyCircuit {
        AnyCircuit::Small(circuit)
    }
}

impl Tree for SectorShape32GiB {
    fn erase(circuit: Shaped<Self>) -> AnyCircuit {
        AnyCircuit::GiB32(circuit)
    }
}

impl Tree for SectorShape64GiB {
    fn erase(circuit: Shaped<Self>) -> AnyCircuit {
        AnyCircuit::GiB64(circuit)
    }
}

/// A circuit of any kind, over trees of one shape.
pub enum Shaped<T: Tree> {
    Porep(Box<StackedCircuit<T, DefaultPieceHasher>>),
    Post(Box<FallbackPoStCircuit<T>>),
    Snap(Box<EmptySectorUpdateCircuit<T>>),
}

impl<T: Tree> Circuit<Scalar> for Shaped<T> {
    fn synthesize<CS: ConstraintSystem<Scalar>>(self, cs: &mut CS) -> Result<(), SynthesisError> {
        match self {
            Self::Porep(circuit) => circuit.synthesize(cs),
            Self::Post(circuit) => circuit.synthesize(cs),
            Self::Snap(circuit) => circuit.synthesize(cs),
        }
    }
}

/// One partition's circuit, with or without its witness.
pub enum AnyCircuit {
    Small(Shaped<SectorShapeBase>),
    GiB32(Shaped<SectorShape32GiB>),
    GiB64(Shaped<SectorShape64GiB>),
}

impl Circuit<Scalar> for AnyCircuit {
    fn synthesize<CS: ConstraintSystem<Scalar>>(self, cs: &mut CS) -> Result<(), SynthesisError> {
        match self {
            Self::Small(circuit) => circuit.synthesize(cs),
            Self::GiB32(circuit) => circuit.synthesize(cs),
            Self::GiB64(circuit) => circuit.synthesize(cs),
        }
    }
}
