/// What a registry takes.
#[derive(Clone)]
pub(crate) enum Login {
    Password {
        user: String,
        password: String,
    },
    /// The token service gives an access token for it.
    RefreshToken(String),
    AccessToken(String),
}
