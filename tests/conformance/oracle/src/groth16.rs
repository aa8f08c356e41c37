//! bellperson's own setup, prover and verifier, and the files they use.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bellperson::groth16::{
    Parameters, Proof, VerifyingKey, create_proof, generate_parameters, prepare_verifying_key,
    verify_proof,
};
use blstrs::{Bls12, G1Projective, G2Projective, Scalar};
use ff::Field;
use group::Group;
use storage_proofs_core::parameter_cache::{parameter_id, verifying_key_id};

use crate::circuit::{AnyCircuit, CircuitId};
use crate::trapdoor::Trapdoor;

/// Where a circuit's keys lie in a directory, under their official names.
pub struct KeyFiles {
    pub params: PathBuf,
    pub vk: PathBuf,
}

impl KeyFiles {
    pub fn new(id: CircuitId, dir: &Path) -> Result<Self> {
        let cache_id = id.cache_id()?;
        Ok(Self {
            params: dir.join(parameter_id(&cache_id)),
            vk: dir.join(verifying_key_id(&cache_id)),
        })
    }
}

/// Points the reference's high-level calls at `dir`. They read this setting once, so it
/// must precede the first of them.
pub fn use_parameter_dir(dir: &Path) {
    // SAFETY: between the reference's calls, its threads are idle.
    unsafe { std::env::set_var("FIL_PROOFS_PARAMETER_CACHE", dir) };
}

pub fn require_file(path: &Path) -> Result<()> {
    ensure!(path.is_file(), "{} is missing", path.display());
    Ok(())
}

/// Writes the `.params` and `.vk` files. Overwrites neither, since they may be official.
pub fn setup(id: CircuitId, trapdoor: &Trapdoor, dir: &Path) -> Result<()> {
    let files = KeyFiles::new(id, dir)?;
    for path in [&files.params, &files.vk] {
        ensure!(!path.exists(), "{} already exists", path.display());
    }
    fs::create_dir_all(dir).with_context(|| format!("cannot create {}", dir.display()))?;

    let &Trapdoor {
        tau,
        alpha,
        beta,
        gamma,
        delta,
    } = trapdoor;
    let (g1, g2) = (G1Projective::generator(), G2Projective::generator());
    let params: Parameters<Bls12> =
        generate_parameters(id.blank()?, g1, g2, alpha, beta, gamma, delta, tau)?;
    create(&files.params, |out| params.write(out))?;
    create(&files.vk, |out| params.vk.write(out))
}

/// The proofs of `partitions` with r = s = 0, one after another.
pub fn prove_unblinded(
    id: CircuitId,
    partitions: impl Iterator<Item = Result<AnyCircuit>>,
    dir: &Path,
) -> Result<Vec<u8>> {
    let path = KeyFiles::new(id, dir)?.params;
    let params = Parameters::<Bls12>::build_mapped_parameters(path.clone(), false)
        .with_context(|| format!("cannot read {}", path.display()))?;
    let mut bytes = Vec::new();
    for circuit in partitions {
        create_proof(circuit?, &params, Scalar::ZERO, Scalar::ZERO)?.write(&mut bytes)?;
    }
    Ok(bytes)
}

/// Whether one partition's proof holds for `inputs`, which leave out the constant one.
pub fn verify(vk: &Path, proof: &[u8], inputs: &[Scalar]) -> Result<bool> {
    let read = || VerifyingKey::<Bls12>::read(BufReader::new(File::open(vk)?));
    let key = read().with_context(|| format!("cannot read {}", vk.display()))?;
    let proofs = Proof::read_many(proof, 1)?;
    Ok(verify_proof(
        &prepare_verifying_key(&key),
        &proofs[0],
        inputs,
    )?)
}

fn create(path: &Path, fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<()> {
    let write = || {
        let mut out = BufWriter::new(File::create_new(path)?);
        fill(&mut out)?;
        out.flush()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
