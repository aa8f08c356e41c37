//! Predicts keys and proofs from the trapdoor. With τ known, every point is one scalar
//! times a generator, so no multi-scalar multiplication and no FFT is needed.

mod assignment;
mod evaluate;
mod lagrange;
mod samples;

use anyhow::Result;
use bellperson::Index;
use bellperson::groth16::{Proof, VerifyingKey};
use blstrs::{Bls12, G1Affine, G1Projective, G2Affine, G2Projective, Scalar};
use ff::Field;
use group::Group;

use crate::circuit::{AnyCircuit, CircuitId};
use crate::shape::Shape;
use crate::trapdoor::Trapdoor;
use evaluate::{Abc, Evaluation, evaluate};
use samples::{Array, Sample};

pub struct Prediction {
    pub vk: Vec<u8>,
    /// One partition's, with r = s = 0.
    pub proof: Option<Vec<u8>>,
    /// Lines of `array index offset hex`, then `size bytes`.
    pub samples: String,
}

/// Streams the circuit twice: for its shape, which fixes the domain and what each point of
/// the file stands for, and then at τ. `assigned` is the same circuit with a witness.
pub fn predict(
    id: CircuitId,
    assigned: Option<AnyCircuit>,
    seed: u64,
    samples: usize,
) -> Result<Prediction> {
    let trapdoor = Trapdoor::from_seed(seed);
    eprintln!("{id}: counting");
    let shape = Shape::of(id.blank()?)?;
    let (samples, file_bytes) = samples::choose(&shape, samples, seed);

    eprintln!("{id}: evaluating {} rows", shape.constraints);
    let has_witness = assigned.is_some();
    let circuit = assigned.map_or_else(|| id.blank(), Ok)?;
    let watched = samples.iter().filter_map(|sample| sample.variable);
    let at_tau = evaluate(circuit, has_witness, &shape, trapdoor.tau, watched)?;
    let predictor = Predictor {
        trapdoor,
        shape,
        at_tau,
    };

    let mut lines = String::new();
    for sample in &samples {
        let Sample {
            array,
            index,
            offset,
            ..
        } = sample;
        let point = hex::encode(predictor.point(sample));
        lines += &format!("{} {index} {offset} {point}\n", array.name());
    }
    lines += &format!("size {file_bytes}\n");
    Ok(Prediction {
        vk: predictor.vk()?,
        proof: predictor.proof()?,
        samples: lines,
    })
}

struct Predictor {
    trapdoor: Trapdoor,
    shape: Shape,
    at_tau: Evaluation,
}

impl Predictor {
    /// β·a + α·b + c: what the verifying key holds over γ, and the L array over δ.
    fn combine(&self, [a, b, c]: Abc) -> Scalar {
        self.trapdoor.beta * a + self.trapdoor.alpha * b + c
    }

    fn combined_input(&self, i: usize) -> Scalar {
        self.combine(self.at_tau.column(Index::Input(i)))
    }

    fn vk(&self) -> Result<Vec<u8>> {
        let Trapdoor {
            alpha,
            beta,
            gamma,
            delta,
            ..
        } = self.trapdoor;
        let inputs = 0..self.shape.inputs;
        let vk = VerifyingKey::<Bls12> {
            alpha_g1: g1(alpha),
            beta_g1: g1(beta),
            beta_g2: g2(beta),
            gamma_g2: g2(gamma),
            delta_g1: g1(delta),
            delta_g2: g2(delta),
            ic: inputs
                .map(|i| g1(divide(self.combined_input(i), gamma)))
                .collect(),
        };
        let mut bytes = Vec::new();
        vk.write(&mut bytes)?;
        Ok(bytes)
    }

    fn proof(&self) -> Result<Option<Vec<u8>>> {
        let Some(witness) = &self.at_tau.witness else {
            return Ok(None);
        };
        let [a, b, c] = witness.totals;
        let inputs = witness.inputs.iter().enumerate();
        let public: Scalar = inputs
            .map(|(i, value)| self.combined_input(i) * value)
            .sum();
        let private = self.combine(witness.totals) - public;
        // Every row holds, so the quotient times the vanishing polynomial is a·b − c.
        let proof = Proof::<Bls12> {
            a: g1(self.trapdoor.alpha + a),
            b: g2(self.trapdoor.beta + b),
            c: g1(divide(private + a * b - c, self.trapdoor.delta)),
        };
        let mut bytes = Vec::new();
        proof.write(&mut bytes)?;
        Ok(Some(bytes))
    }

    /// The sampled point, uncompressed.
    fn point(&self, sample: &Sample) -> Vec<u8> {
        let Trapdoor { tau, delta, .. } = self.trapdoor;
        let power = |exponent: usize| tau.pow_vartime([exponent as u64]);
        let column = || {
            self.at_tau
                .column(sample.variable.expect("only H has no variables"))
        };
        let scalar = match sample.array {
            Array::H => {
                let vanishing = power(self.shape.domain_size()) - Scalar::ONE;
                divide(power(sample.index) * vanishing, delta)
            }
            Array::L => divide(self.combine(column()), delta),
            Array::A => column()[0],
            Array::BG1 | Array::BG2 => column()[1],
        };
        match sample.array {
            Array::BG2 => g2(scalar).to_uncompressed().into(),
            _ => g1(scalar).to_uncompressed().into(),
        }
    }
}

fn divide(x: Scalar, y: Scalar) -> Scalar {
    x * y.invert().expect("no part of a trapdoor is zero")
}

fn g1(scalar: Scalar) -> G1Affine {
    (G1Projective::generator() * scalar).into()
}

fn g2(scalar: Scalar) -> G2Affine {
    (G2Projective::generator() * scalar).into()
}
