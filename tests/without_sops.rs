//! The library without the feature `sops`. `.ci/run` runs this with `--no-default-features`.
#![cfg(not(feature = "sops"))]

use valuesd::{Dialect, ErrorCode, Format, Limits, MergeRequest, Resolver, Source};

const VALUE: &str = "ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]";

#[tokio::test]
async fn an_encrypted_file_is_refused_by_the_name_of_the_feature() {
    let yaml = format!("token: {VALUE}\nsops:\n  age: [{{recipient: age1x, enc: x}}]\n  mac: {VALUE}\n");
    let env = format!("TOKEN={VALUE}\nsops_age__list_0__map_recipient=age1x\nsops_mac={VALUE}\n");
    for source in [Source::content("s.yaml", yaml), Source::content("s.env", env).format(Format::Env)] {
        let Err(error) =
            Resolver::confined(None, Limits::default()).merge(MergeRequest::new(Dialect::Helm4).source(source)).await
        else {
            panic!("the ciphertext passed for values");
        };
        assert!(matches!(error.code(), ErrorCode::InvalidSource | ErrorCode::InvalidEnvFile), "{error}");
        assert!(error.to_string().contains("lacks the feature `sops`"), "{error}");
    }
}
