//! What the commands ask of a request for a proof, whatever its kind.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::circuit::{AnyCircuit, CircuitId};
use crate::groth16::{self, KeyFiles, require_file, use_parameter_dir};

pub trait Request {
    fn circuit_id(&self) -> CircuitId;

    fn partitions(&self) -> usize;

    /// The circuit with its witness, for a partition that exists.
    fn assigned(&self, partition: usize) -> Result<AnyCircuit>;

    /// Succeeds if the reference accepts the vanilla proofs.
    fn check(&self) -> Result<()>;

    /// The reference's top-level prover, once it has been told where the keys are.
    fn run_prover(&self) -> Result<Vec<u8>>;

    /// The reference's verifier, likewise. `vk` is the file that it would read.
    fn run_verifier(&self, vk: &Path, proof: &[u8]) -> Result<bool>;
}

impl dyn Request {
    pub fn circuit(&self, partition: usize) -> Result<AnyCircuit> {
        let count = self.partitions();
        ensure!(
            partition < count,
            "no partition {partition}: there are {count}"
        );
        self.assigned(partition)
    }

    pub fn prove(&self, dir: &Path) -> Result<Vec<u8>> {
        require_file(&self.use_keys(dir)?.params)?;
        self.run_prover()
    }

    pub fn prove_unblinded(&self, dir: &Path) -> Result<Vec<u8>> {
        let partitions = (0..self.partitions()).map(|k| self.assigned(k));
        groth16::prove_unblinded(self.circuit_id(), partitions, dir)
    }

    pub fn verify(&self, dir: &Path, proof: &[u8]) -> Result<()> {
        let valid = self.run_verifier(&self.use_keys(dir)?.vk, proof)?;
        ensure!(valid, "the reference rejects the proof");
        Ok(())
    }

    fn use_keys(&self, dir: &Path) -> Result<KeyFiles> {
        use_parameter_dir(dir);
        let files = KeyFiles::new(self.circuit_id(), dir)?;
        require_file(&files.vk)?;
        Ok(files)
    }
}
