//! Which servers' certificates are trusted.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WantsClientCert, verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, ConfigBuilder, DigitallySignedStruct, RootCertStore, SignatureScheme};

use crate::report::{Error, Result};

/// The DER of the object identifier 2.5.4.3.
const COMMON_NAME: [u8; 5] = [0x06, 0x03, 0x55, 0x04, 0x03];

pub(crate) type Certificate = CertificateDer<'static>;
type Verdict<T = ()> = std::result::Result<T, rustls::Error>;

/// What a server's certificate must be, or be signed by.
#[derive(Debug)]
pub(crate) enum Trust {
    SystemAnd(Vec<Certificate>),
    Only(Vec<Certificate>),
    /// A kubeconfig's `insecure-skip-tls-verify`.
    Anything,
}

/// With `name`, a certificate must be for that name, whichever host was dialled.
pub(crate) fn tls_config(
    trust: Trust,
    name: Option<ServerName<'static>>,
) -> Result<ConfigBuilder<ClientConfig, WantsClientCert>> {
    let builder = ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
    let verifier = Verifier { trust, name, provider: provider(), platform: OnceLock::new(), system: OnceLock::new() };
    Ok(builder.map_err(|_| Error::internal())?.dangerous().with_custom_certificate_verifier(Arc::new(verifier)))
}

/// The program's own choice, if it has made one.
pub(crate) fn provider() -> Arc<CryptoProvider> {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, and builds far faster than aws-lc")]
    let ring = || Arc::new(rustls::crypto::ring::default_provider());
    CryptoProvider::get_default().cloned().unwrap_or_else(ring)
}

pub(crate) fn read_authorities(file: &Path) -> Result<Vec<Certificate>> {
    let bundle = std::fs::read(file).ok().and_then(|pem| parse_certificates(&pem));
    bundle.ok_or_else(|| Error::upstream("a --ca-file cannot be read, or holds no PEM certificate"))
}

/// The certificates in a PEM file, which must have at least one.
pub(crate) fn parse_certificates(pem: &[u8]) -> Option<Vec<Certificate>> {
    let text = crate::text::decode(pem).ok();
    // A bundle's comments may be in any encoding.
    let pem = text.as_deref().map_or(pem, str::as_bytes);
    let certificates: Vec<_> = Certificate::pem_slice_iter(pem).collect::<std::result::Result<_, _>>().ok()?;
    (!certificates.is_empty()).then_some(certificates)
}

#[derive(Debug)]
struct Verifier {
    trust: Trust,
    name: Option<ServerName<'static>>,
    provider: Arc<CryptoProvider>,
    /// Both read the system's authorities, which plain HTTP never needs.
    platform: OnceLock<Verdict<rustls_platform_verifier::Verifier>>,
    system: OnceLock<Vec<Certificate>>,
}

impl Verifier {
    fn verify_chain(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        authorities: &[Certificate],
        now: UnixTime,
    ) -> Verdict {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(authorities.iter().cloned());
        let parsed = ParsedCertificate::try_from(certificate)?;
        let algorithms = self.provider.signature_verification_algorithms.all;
        verify_server_cert_signed_by_trust_anchor(&parsed, &roots, intermediates, now, algorithms)
    }

    /// A certificate that is itself trusted needs no issuer, and may call itself an authority, as those
    /// of `openssl req -x509` do. webpki raises both of these objections only once the dates have passed.
    fn verify_trusted(&self, certificate: &CertificateDer, name: &ServerName, now: UnixTime) -> Verdict {
        match self.verify_chain(certificate, &[], &[], now) {
            Ok(()) | Err(rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer)) => {}
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(other)))
                if matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity)) => {}
            Err(error) => return Err(error),
        }
        match verify_server_name(&ParsedCertificate::try_from(certificate)?, name) {
            // As with git and curl, the common name counts where there is no other.
            Err(rustls::Error::InvalidCertificate(CertificateError::NotValidForNameContext { presented, .. }))
                if presented.is_empty() && has_common_name(certificate, name) =>
            {
                Ok(())
            }
            verdict => verdict,
        }
    }

    fn is_in_system(&self, certificate: &CertificateDer) -> bool {
        self.system.get_or_init(|| rustls_native_certs::load_native_certs().certs).contains(certificate)
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        dialled: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Verdict<ServerCertVerified> {
        let name = self.name.as_ref().unwrap_or(dialled);
        match &self.trust {
            Trust::Anything => {}
            Trust::SystemAnd(given) | Trust::Only(given) if given.contains(certificate) => {
                self.verify_trusted(certificate, name, now)?;
            }
            Trust::Only(given) => {
                self.verify_chain(certificate, intermediates, given, now)?;
                verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?;
            }
            Trust::SystemAnd(given) => {
                let load = || rustls_platform_verifier::Verifier::new_with_extra_roots(given.clone(), provider());
                let platform = self.platform.get_or_init(load).as_ref().map_err(Clone::clone)?;
                match platform.verify_server_cert(certificate, intermediates, name, ocsp, now) {
                    Err(_) if self.is_in_system(certificate) => self.verify_trusted(certificate, name, now)?,
                    verdict => return verdict,
                }
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        if matches!(self.trust, Trust::Anything) {
            return Ok(HandshakeSignatureValid::assertion());
        }
        verify_tls12_signature(message, certificate, signature, &self.provider.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        if matches!(self.trust, Trust::Anything) {
            return Ok(HandshakeSignatureValid::assertion());
        }
        verify_tls13_signature(message, certificate, signature, &self.provider.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}

fn has_common_name(certificate: &CertificateDer, name: &ServerName) -> bool {
    let Ok(parsed) = webpki::EndEntityCert::try_from(certificate) else { return false };
    let subject = parsed.subject();
    memchr::memmem::find_iter(subject, &COMMON_NAME).any(|start| {
        let [_string_type, length, rest @ ..] = &subject[start + COMMON_NAME.len()..] else { return false };
        rest.get(..usize::from(*length)).is_some_and(|text| text.eq_ignore_ascii_case(name.to_str().as_bytes()))
    })
}
