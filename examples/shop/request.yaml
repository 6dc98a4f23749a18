# A whole request: curl --data-binary @examples/shop/request.yaml localhost:8080/merge
sources:
  - shop/base.yaml
  - shop/env/prod/*.yaml
  - {path: shop/env/prod/local/*.yaml, missing: Info}
  - {path: shop/app.env, format: env, at: config}
  - values:
      image: {pullPolicy: Always}
lists:
  - {path: env, merge: key, key: name}
set:
  - image.tag=1.4.2
