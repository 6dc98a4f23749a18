//! The keys of `derivePassword`. Each takes a tenth of a second, so a request derives it once, on whichever core is free.

use std::collections::hash_map::{Entry, HashMap};
use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;

use crate::report::{Error, Result};
use crate::template::data::Str;
use crate::template::run::{Run, with_parser_stack};

/// With the default limit on steps, a request may use 100 keys.
const STEPS_PER_KEY: usize = 100_000;
/// What scrypt takes with the algorithm's parameters.
const SCRYPT_MEMORY: usize = 32 << 20;
const SCOPE: &[u8] = b"com.lyndir.masterpassword";
/// Among the arguments of `derivePassword`.
const USER_POSITION: usize = 3;

type Key = [u8; 64];

#[derive(Default)]
pub(in crate::template) struct MasterKeys(Mutex<Derivations>);

#[derive(Default)]
struct Derivations {
    /// By password and user.
    slots: HashMap<(Str, Str), Arc<Slot>>,
    under_way: usize,
    /// The most that have been under way at once, whose memory is paid for.
    most_under_way: usize,
}

#[derive(Default)]
struct Slot {
    key: OnceLock<Option<Key>>,
    /// A key costs steps when it is first used, so that the limit does not depend on the number of cores.
    is_charged: AtomicBool,
}

impl MasterKeys {
    /// While it derives a key, spare cores derive those of the other users that the template names.
    pub(super) fn get(&self, run: &Run<'_>, password: &Str, user: &Str) -> Result<Key> {
        let (slot, is_new) = match self.lock().slots.entry((password.clone(), user.clone())) {
            Entry::Occupied(known) => (Arc::clone(known.get()), false),
            Entry::Vacant(vacant) => (Arc::clone(vacant.insert(Arc::default())), true),
        };
        if !slot.is_charged.swap(true, Relaxed) {
            run.slow_steps(STEPS_PER_KEY)?;
        }
        if is_new {
            let users =
                with_parser_stack(|| run.definitions.borrow().literal_arguments("derivePassword", USER_POSITION));
            self.lock().start(run)?;
            let ahead = self.start_ahead(run, password, users);
            thread::scope(|scope| {
                for (user, slot) in &ahead {
                    // If no thread starts, the key is derived when it is needed.
                    thread::Builder::new().spawn_scoped(scope, || slot.fill(password, user)).ok();
                }
                slot.fill(password, user);
            });
            self.lock().under_way -= 1 + ahead.len();
        }
        slot.fill(password, user).ok_or_else(Error::internal)
    }

    /// Work that may prove needless takes only spare cores, and at most a quarter of the memory.
    fn start_ahead(&self, run: &Run<'_>, password: &Str, users: Vec<Str>) -> Vec<(Str, Arc<Slot>)> {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let most = cores.min(run.budget.limits.max_memory / 4 / SCRYPT_MEMORY);
        let mut derivations = self.lock();
        let mut started = Vec::new();
        for user in users {
            let name = (password.clone(), user.clone());
            if derivations.slots.contains_key(&name) {
                continue;
            }
            if derivations.under_way >= most || derivations.start(run).is_err() {
                break;
            }
            started.push((user, Arc::clone(derivations.slots.entry(name).or_default())));
        }
        started
    }

    fn lock(&self) -> MutexGuard<'_, Derivations> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Derivations {
    fn start(&mut self, run: &Run<'_>) -> Result<()> {
        if self.under_way == self.most_under_way {
            run.budget.charge_memory(SCRYPT_MEMORY)?;
            self.most_under_way += 1;
        }
        self.under_way += 1;
        Ok(())
    }
}

impl Slot {
    /// Derives the key, or waits for the thread that does.
    fn fill(&self, password: &[u8], user: &[u8]) -> Option<Key> {
        *self.key.get_or_init(|| {
            let mut key = [0; 64];
            let parameters = scrypt::Params::new(15, 8, 2).ok()?;
            scrypt::scrypt(password, &scoped(user), &parameters, &mut key).ok()?;
            Some(key)
        })
    }
}

/// A user's or a site's name as the algorithm hashes it.
pub(super) fn scoped(name: &[u8]) -> Vec<u8> {
    [SCOPE, &(name.len() as u32).to_be_bytes(), name].concat()
}
