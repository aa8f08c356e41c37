//! A circuit's counts, and which variables occur in A and in B.

use anyhow::Result;
use bellperson::Index;
use blstrs::Scalar;

use crate::bitset::BitSet;
use crate::circuit::AnyCircuit;
use crate::stream::{self, Row, Sink, Wants, terms};

#[derive(Default)]
pub struct Shape {
    /// With the constant one.
    pub inputs: usize,
    pub aux: usize,
    /// Without the prover's row for each input.
    pub constraints: usize,
    pub aux_in_a: BitSet,
    pub aux_in_b: BitSet,
    pub inputs_in_b: BitSet,
}

impl Shape {
    pub fn of(circuit: AnyCircuit) -> Result<Self> {
        let mut shape = Self::default();
        stream::run(
            circuit,
            Wants {
                rows: true,
                ..Wants::default()
            },
            &mut shape,
        )?;
        Ok(shape)
    }

    pub fn domain_size(&self) -> usize {
        (self.constraints + self.inputs).next_power_of_two()
    }
}

impl Sink for Shape {
    fn variable(&mut self, index: Index, _value: Option<Scalar>) -> Result<()> {
        match index {
            Index::Input(_) => self.inputs += 1,
            Index::Aux(_) => self.aux += 1,
        }
        Ok(())
    }

    fn row(&mut self, [a, b, _]: &Row) -> Result<()> {
        self.constraints += 1;
        for (index, _) in terms(a) {
            if let Index::Aux(i) = index {
                self.aux_in_a.insert(i);
            }
        }
        for (index, _) in terms(b) {
            match index {
                Index::Input(i) => self.inputs_in_b.insert(i),
                Index::Aux(i) => self.aux_in_b.insert(i),
            }
        }
        Ok(())
    }
}
