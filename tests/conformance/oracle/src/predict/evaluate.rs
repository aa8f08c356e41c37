//! Evaluates a streamed circuit's polynomials at τ: each row adds its share, weighted by
//! its Lagrange coefficient.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use bellperson::{Index, LinearCombination, Variable};
use blstrs::Scalar;

use super::assignment::Assignment;
use super::lagrange::Lagrange;
use crate::bitset::BitSet;
use crate::circuit::AnyCircuit;
use crate::shape::Shape;
use crate::stream::{self, Row, Sink, Wants, terms};

/// A value for each of the matrices A, B and C.
pub type Abc = [Scalar; 3];

pub struct Evaluation {
    inputs: Vec<Abc>,
    watched_aux: HashMap<usize, Abc>,
    pub witness: Option<WitnessAtTau>,
}

pub struct WitnessAtTau {
    pub inputs: Vec<Scalar>,
    /// The sum of every variable's column times its value.
    pub totals: Abc,
}

impl Evaluation {
    /// The polynomials at τ of an input or a watched variable.
    pub fn column(&self, index: Index) -> Abc {
        match index {
            Index::Input(i) => self.inputs[i],
            Index::Aux(i) => self.watched_aux.get(&i).copied().unwrap_or_default(),
        }
    }
}

/// Fails if the circuit has a witness that does not satisfy it.
pub fn evaluate(
    circuit: AnyCircuit,
    has_witness: bool,
    shape: &Shape,
    tau: Scalar,
    watched: impl Iterator<Item = Index>,
) -> Result<Evaluation> {
    let mut evaluator = Evaluator {
        lagrange: Lagrange::new(shape.domain_size(), tau),
        rows: 0,
        inputs: vec![Abc::default(); shape.inputs],
        is_watched: BitSet::default(),
        watched_aux: HashMap::new(),
        assignment: has_witness.then(|| Assignment::with_capacity(shape.aux)),
        totals: Abc::default(),
    };
    for index in watched {
        if let Index::Aux(i) = index {
            evaluator.is_watched.insert(i);
        }
    }
    stream::run(
        circuit,
        Wants {
            values: has_witness,
            rows: true,
            names: false,
        },
        &mut evaluator,
    )?;
    ensure!(
        evaluator.rows == shape.constraints,
        "the input has the wrong shape for its circuit"
    );

    // The prover appends input · 0 = 0 for each input.
    for i in 0..shape.inputs {
        let input = LinearCombination::from_variable(Variable::new_unchecked(Index::Input(i)));
        evaluator.row(&[input, LinearCombination::zero(), LinearCombination::zero()])?;
    }
    let Evaluator {
        inputs,
        watched_aux,
        assignment,
        totals,
        ..
    } = evaluator;
    let witness = assignment.map(|values| WitnessAtTau {
        inputs: values.inputs,
        totals,
    });
    Ok(Evaluation {
        inputs,
        watched_aux,
        witness,
    })
}

struct Evaluator {
    lagrange: Lagrange,
    rows: usize,
    inputs: Vec<Abc>,
    is_watched: BitSet,
    watched_aux: HashMap<usize, Abc>,
    assignment: Option<Assignment>,
    totals: Abc,
}

impl Sink for Evaluator {
    fn variable(&mut self, index: Index, value: Option<Scalar>) -> Result<()> {
        if let (Some(assignment), Some(value)) = (&mut self.assignment, value) {
            assignment.push(index, value);
        }
        Ok(())
    }

    fn row(&mut self, row: &Row) -> Result<()> {
        let weight = self.lagrange.next_value();
        for (matrix, sum) in row.iter().enumerate() {
            for (index, coefficient) in terms(sum) {
                let column = match index {
                    Index::Input(i) => &mut self.inputs[i],
                    Index::Aux(i) if self.is_watched.contains(i) => {
                        self.watched_aux.entry(i).or_default()
                    }
                    Index::Aux(_) => continue,
                };
                column[matrix] += weight * coefficient;
            }
        }
        if let Some(assignment) = &self.assignment {
            let values @ [a, b, c] = row.each_ref().map(|sum| assignment.evaluate(sum));
            ensure!(a * b == c, "the witness does not satisfy row {}", self.rows);
            for (total, value) in self.totals.iter_mut().zip(values) {
                *total += weight * value;
            }
        }
        self.rows += 1;
        Ok(())
    }
}
