//! Sprig's password hashes, and its passwords by the Master Password algorithm.

use bstr::ByteSlice;
use hmac::{Hmac, KeyInit, Mac};
use rand::RngExt;
use sha2::Sha256;

use super::master_keys::scoped;
use super::{Table, random};
use crate::report::{Error, Result};
use crate::template::data::Str;
use crate::template::run::Run;
use crate::template::trace::Taint;

const BCRYPT_COST: u32 = 10;
const BCRYPT_LONGEST: usize = 72;
/// With the default limit on steps, a request may hash 200 passwords: a few seconds' work.
const STEPS_PER_BCRYPT: usize = 50_000;

pub(super) fn register(table: &mut Table) {
    table.add("bcrypt", |run: &Run<'_>, password: Str| hash(run, &password));
    table.add("htpasswd", |run: &Run<'_>, user: Str, password: Str| {
        if user.contains_str(":") {
            return run.copy([b"invalid username: ", &user[..]].concat());
        }
        run.copy([&user[..], b":", hash(run, &password)?.as_bytes()].concat())
    });
    table.add("derivePassword", derive);
}

/// As in Sprig, a password that is too long gives Go's error message as the result.
fn hash(run: &Run<'_>, password: &[u8]) -> Result<String> {
    if password.len() > BCRYPT_LONGEST {
        return Ok("failed to encrypt string with bcrypt: bcrypt: password length exceeds 72 bytes".to_owned());
    }
    run.slow_steps(STEPS_PER_BCRYPT)?;
    let hashed = bcrypt::hash_with_salt(password, BCRYPT_COST, random::generator(run).random());
    Ok(hashed.map_err(|_| Error::internal())?.format_for_version(bcrypt::Version::TwoA))
}

fn derive(run: &Run<'_>, counter: u32, kind: Str, password: Str, user: Str, site: Str) -> Result<Str> {
    let Some(patterns) = patterns(&kind) else {
        return run.copy([b"cannot find password template ", &kind[..]].concat());
    };
    let key = run.master_keys.get(run, &password, &user)?;
    run.add_lineage(Taint::SECRET);
    run.input.host.note_new_secret();
    let mut mac = Hmac::<Sha256>::new_from_slice(&key).map_err(|_| Error::internal())?;
    mac.update(&scoped(&site));
    mac.update(&counter.to_be_bytes());
    let seed = mac.finalize().into_bytes();
    let pattern = patterns[usize::from(seed[0]) % patterns.len()];
    let letter = |(class, byte): (u8, &u8)| {
        let letters = letters(class);
        letters[usize::from(*byte) % letters.len()]
    };
    run.copy(pattern.bytes().zip(&seed[1..]).map(letter).collect::<Vec<u8>>())
}

/// The algorithm's patterns for a kind of password. Each letter is a class of characters.
fn patterns(kind: &[u8]) -> Option<Vec<&'static str>> {
    let patterns = match kind {
        b"maximum" => "anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno",
        b"long" => {
            "CvcvnoCvcvCvcv CvcvCvcvnoCvcv CvcvCvcvCvcvno CvccnoCvcvCvcv CvccCvcvnoCvcv CvccCvcvCvcvno \
             CvcvnoCvccCvcv CvcvCvccnoCvcv CvcvCvccCvcvno CvcvnoCvcvCvcc CvcvCvcvnoCvcc CvcvCvcvCvccno \
             CvccnoCvccCvcv CvccCvccnoCvcv CvccCvccCvcvno CvcvnoCvccCvcc CvcvCvccnoCvcc CvcvCvccCvccno \
             CvccnoCvcvCvcc CvccCvcvnoCvcc CvccCvcvCvccno"
        }
        b"medium" => "CvcnoCvc CvcCvcno",
        b"short" => "Cvcn",
        b"basic" => "aaanaaan aannaaan aaannaaa",
        b"pin" => "nnnn",
        _ => return None,
    };
    Some(patterns.split(' ').collect())
}

fn letters(class: u8) -> &'static [u8] {
    match class {
        b'C' => b"BCDFGHJKLMNPQRSTVWXYZ",
        b'v' => b"aeiou",
        b'c' => b"bcdfghjklmnpqrstvwxyz",
        b'a' => b"AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz",
        b'n' => b"0123456789",
        b'o' => b"@&%?,=[]_:-+*$#!'^~;()/.",
        _ => b"AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz0123456789!@#$%^&*()",
    }
}
