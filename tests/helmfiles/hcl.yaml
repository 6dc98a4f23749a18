# HCL files are evaluated together, and go over the other files of their list.
files:
  helmfile.yaml.gotmpl: |
    environments:
      default:
        values: [one.hcl, {name: yaml, onlyYaml: 1}, two.hcl]
      language: {values: [language.hcl]}
      functions: {values: [functions.hcl]}
      edges: {values: [edges.hcl]}
      cycle: {values: [cycle.hcl]}
      undefined: {values: [undefined.hcl]}
      unclosed: {values: [unclosed.hcl]}
    ---
    releases:
      - name: app
        chart: repo/app
        values: [{{ toJson .Values }}]
  one.hcl: |
    locals {
      file = "one"
      loud = upper(local.file)
    }
    values {
      name   = local.loud
      host   = "${hv.name}.${hv.domain}"
      nested = { kept = 1, replaced = [1, 2], nulled = "stays" }
      locals = local
    }
  two.hcl: |
    locals { file = "two" }
    values {
      domain = "${local.file}.example.com"
      nested = { replaced = [3], nulled = null, added = true }
    }
  language.hcl: |
    values {
      // Numbers are decimal.
      sums     = [0.1 + 0.2, 7 / 2, 7 % 4, -2 * (3 + 4), 1e3, "2" * 3, 10 - 2 - 3, 1 / 3 * 3]
      tests    = [1 < 2 && !false, 1 == "1", [1] != [1], 2 >= 3 || true, null == null]
      arms     = [true ? 1 : "a", false ? hv.people.nobody : 2, true ? [1] : ["a", "b"], true ? null : 1]
      people   = { ann = { age = 30, team = "a" }, "bob": { age = 4, team = "a" }
        ("c${1}") = { age = 50, team = "b" }
      }
      adults   = [for name, person in hv.people : name if person.age > 17] # by name
      teams    = { for name, person in hv.people : person.team => name... }
      ages     = [values(hv.people)[*].age, values(hv.people).*.team[0], hv.adults.0, hv.people["ann"].age]
      typed    = "${1 + 1}"
      texts    = ["a\tb\u00e9 \"q\" $${no} %%{no}", "${true}${1.50}", "a ${~ "b" ~} c", "%{if false}y%{else}n%{endif}"]
      /* Heredocs */
      plain    = <<EOT
      kept \n indent ${hv.typed}
    EOT
      trimmed  = <<-EOT
        first

          second
        %{ for index, name in hv.adults }${index}=${name},%{ endfor }
        EOT
      stripped = <<-EOT
        %{ for name in hv.adults ~}
        - ${name}
        %{ endfor ~}
        EOT
      tried    = [try(hv.people.nobody, "none"), can(hv.adults[9]), max([1, 5, 2]...)]
    }
  functions.hcl: |
    values {
      texts   = [upper("é"), lower("AB"), title("a b-c_d"), chomp("a\n\n"), trim("?a!", "!?"), trimspace(" a "),
        trimprefix("ab", "a"), trimsuffix("ab", "b"), strlen("héé"), strrev("abc"), substr("hello", -3, 2),
        substr("hello", 1, -1), indent(2, "a\nb"), split(",", "a,,b"), split("", "ab"), join("-", ["a", 1], ["b"])]
      regexes = [regex("[a-z]+", "1ab2"), regex("(a)(x)?", "a"), regex("(?P<n>\\d+)", "a12"), regexall("\\d", "1a2")]
      formats = [format("%s:%03d %-3s|%5.2f %q %v %v %t %x %%", "a", 7, "b", 1.256, "<", [1], 2.5, true, 255),
        format("%[2]s%[1]s", "a", "b"), formatlist("%s=%s", ["a", "b"], 1)]
      coded   = [jsonencode({ b = [1.5, null], a = "<" }), jsondecode("{\"a\":[1]}"), yamldecode("a: [1, b]")]
      lists   = [length([1]), coalesce(null, 1, "a"), coalescelist([], [1]), compact(["a", "", null]),
        concat([1], ["a"]), contains([1], "1"), distinct([1, "1", 2]), element([1, 2], 3), chunklist([1, 2, 3], 2),
        flatten([[1, [2]], 3]), reverselist([1, 2]), slice([1, 2, 3], 1, 2), sort([10, 9]), range(3), range(5, 1, -2)]
      objects = [keys({ b = 1, a = 2 }), lookup({ a = 1 }, "b", 2), merge({ a = { b = 1 } }, null, { a = { c = 2 } }),
        zipmap(["a"], [1])]
      sets    = [setunion(["b"], ["a", "b"]), setintersection([10, 9, 1], [9, 10]), setsubtract(["a", "b"], ["a"])]
      numbers = [abs(-1), ceil(1.2), floor(-1.2), int(-1.7), min(2, 1), pow(2, 10), parseint("ff", 16), signum(-3)]
      cidrs   = [cidrhost("10.0.0.0/8", 258), cidrhost("10.0.0.0/24", -2), cidrnetmask("10.0.0.0/12"),
        cidrsubnet("10.1.0.0/16", 8, 2), cidrsubnets("10.0.0.0/16", 8, 4, 8)]
    }
  edges.hcl: "values {\
    \n  repeated = { a = 1, a = 2 }\
    \n  directive = <<-E\n    a\n    %{ if true }\n    in\n    %{ endif }\n    E\
    \n  spaces = <<-E\n    a\n  \n    b\n    E\
    \n  marker = <<E\nE is a letter\nE\
    \n}\n"
  cycle.hcl: |
    values {
      a = hv.b
      b = hv.a
    }
  undefined.hcl: |
    values { a = try(hv.b, 1) }
  unclosed.hcl: |
    values { a = "text }
runs:
  - request: {"helmfile": "helmfile.yaml.gotmpl"}
    releases:
      - {"name": "app", "namespace": "", "values": {"domain": "two.example.com", "host": "ONE.two.example.com", "locals": {"file": "one", "loud": "ONE"}, "name": "ONE", "nested": {"added": true, "kept": 1, "nulled": "stays", "replaced": [3]}, "onlyYaml": 1}}
  - request: {"helmfile": "helmfile.yaml.gotmpl", "environment": "language"}
    releases:
      - {"name": "app", "namespace": "", "values": {"adults": ["ann", "c1"], "ages": [[30, 4, 50], "a", "ann", 30], "arms": ["1", 2, ["1"], null], "people": {"ann": {"age": 30, "team": "a"}, "bob": {"age": 4, "team": "a"}, "c1": {"age": 50, "team": "b"}}, "plain": "  kept \\n indent 2\n", "stripped": "    - ann\n    - c1\n", "sums": [0.3, 3.5, 3, -14, 1000, 6, 5, 1], "teams": {"a": ["ann", "bob"], "b": ["c1"]}, "tests": [true, false, false, true, true], "texts": ["a\tbé \"q\" ${no} %{no}", "true1.5", "abc", "n"], "tried": ["none", false, 5], "trimmed": "first\n\n  second\n0=ann,1=c1,\n", "typed": 2}}
  - request: {"helmfile": "helmfile.yaml.gotmpl", "environment": "functions"}
    releases:
      - {"name": "app", "namespace": "", "values": {"cidrs": ["10.0.1.2", "10.0.0.254", "255.240.0.0", "10.1.2.0/24", ["10.0.0.0/24", "10.0.16.0/20", "10.0.32.0/24"]], "coded": ["{\"a\":\"\\u003c\",\"b\":[1.5,null]}", {"a": [1]}, {"a": [1, "b"]}], "formats": ["a:007 b  | 1.26 \"\\u003c\" [1] 2.5 true ff %", "ba", ["a=1", "b=1"]], "lists": [1, "1", [1], ["a"], [1, "a"], false, ["1", "2"], 2, [[1, 2], [3]], [1, 2, 3], [2, 1], [2], ["10", "9"], [0, 1, 2], [5, 3]], "numbers": [1, 2, -2, -1, 1, 1024, 255, -1], "objects": [["a", "b"], 2, {"a": {"c": 2}}, {"a": 1}], "regexes": ["ab", ["a", null], {"n": "12"}, ["1", "2"]], "sets": [["a", "b"], [9, 10], ["b"]], "texts": ["É", "ab", "A B-C_d", "a", "a", "a", "b", "a", 3, "cba", "ll", "ello", "a\n  b", ["a", "", "b"], ["a", "b"], "a-1-b"]}}
  - request: {"helmfile": "helmfile.yaml.gotmpl", "environment": "edges"}
    releases:
      - {"name": "app", "namespace": "", "values": {"directive": "a\n\nin\n\n", "marker": "E is a letter\n", "repeated": {"a": 2}, "spaces": "a\n  \nb\n"}}
  - request: {"helmfile": "helmfile.yaml.gotmpl", "environment": "cycle"}
    refused: {code: template_failed, cause: "`a` depends on itself"}
  - request: {"helmfile": "helmfile.yaml.gotmpl", "environment": "undefined"}
    refused: {code: template_failed, cause: "no `values` block defines `b`"}
  - request: {"helmfile": "helmfile.yaml.gotmpl", "environment": "unclosed"}
    refused: {code: invalid_source, cause: "this string does not end"}
