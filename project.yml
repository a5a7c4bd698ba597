title: "spacy-ensemble"
description: >
  From a Universal Dependencies treebank to an installable ensemble parser. To change a variable,
  name this folder too: `spacy project run all . --vars.treebank UD_Turkish-IMST`.

vars:
  # A folder, or the name of a repository under `repositories`.
  treebank: "assets/sample"
  repositories: "https://github.com/UniversalDependencies"
  tag: "r2.15"
  preset: "ensemble"
  name: "ensemble"
  version: "1.0.0"
  gpu_id: -1
  # A change to the config of every step that trains, such as training.max_epochs=5.
  setting: ""
  # For `fast` and `ready-made`: unannotated text, and JSON for the model card.
  raw: "assets/sample/raw.txt"
  meta: ""
  # For the teacher of `ready-made`.
  transformer: "FacebookAI/xlm-roberta-base"
  # For the studies.
  seeds: 6
  other_domain: "UD_English-GUM"
  # For `transfer` and `cutting-point`.
  sources: "assets/downloads/sources"
  sample: "assets/downloads/sample.conllu"
  wals: "assets/downloads/wals"

directories: ["assets/downloads", "corpus", "training", "metrics", "packages"]

assets:
  - dest: "assets/downloads/wals"
    description: "The World Atlas of Language Structures (Dryer and Haspelmath, eds., CC BY 4.0), for `transfer`"
    git:
      repo: "https://github.com/cldf-datasets/wals"
      branch: "v2020"
      path: "cldf"

workflows:
  all: [fetch, convert, train, assemble, evaluate, package, summary]
  fast: [fetch, convert, train, assemble, distill, package-fast]
  ready-made: [fetch, train-teacher, distill-ready-made]
  transfer: [fetch-wals, transfer-train]
  cutting-point: [fetch, plot-cutting-point]
  studies: [fetch, families, stacking, blends, extra-voters, multi-task, feature-sets]
  out-of-domain: [fetch, other-domain]
  schemes: [fetch, compare-schemes]

# Members that were trained before are reused, which makes a second run short.
commands:
  - name: fetch
    help: "Copy or download the treebank, and cut a dev or test set from it if it has none"
    script:
      - 'python -m spacy_ensemble fetch "${vars.treebank}" -o corpus/treebank --for-training --repositories "${vars.repositories}" --tag "${vars.tag}"'
    no_skip: true

  - name: convert
    help: "Convert the treebank to .spacy files, for `spacy train`"
    script:
      - "python -m spacy_ensemble convert corpus/treebank/train.conllu -o corpus/train.spacy"
      - "python -m spacy_ensemble convert corpus/treebank/dev.conllu -o corpus/dev.spacy"
    deps: [corpus/treebank/train.conllu, corpus/treebank/dev.conllu]
    outputs: [corpus/train.spacy, corpus/dev.spacy]

  - name: train
    help: "Train the members side by side"
    script:
      - 'python -m spacy_ensemble train corpus/treebank/train.conllu --dev corpus/treebank/dev.conllu --preset "${vars.preset}" --gpu-id ${vars.gpu_id} --members-only --set "${vars.setting}" -o training/members'
    no_skip: true

  - name: assemble
    help: "Join the members, learn the tokenizer and lemmas, and fit the blender on the dev set"
    script:
      - 'python -m spacy_ensemble train corpus/treebank/train.conllu --dev corpus/treebank/dev.conllu --preset "${vars.preset}" --gpu-id ${vars.gpu_id} --members training/members --set "${vars.setting}" -o training/pipeline'
    no_skip: true

  - name: package
    help: "Build the pipeline's wheel"
    script:
      - "python -m spacy package training/pipeline packages --name ${vars.name} --version ${vars.version} --build wheel --force"
    deps: [training/pipeline]
    outputs: [packages]

  - name: evaluate
    help: "Parse the test set, and write an error report"
    script:
      - "python -m spacy_ensemble parse training/pipeline corpus/treebank/test.conllu --votes --gpu-id ${vars.gpu_id} -o metrics/blend.conllu"
      - "python -m spacy_ensemble report corpus/treebank/test.conllu metrics/blend.conllu --members -o metrics/report.html"
    deps: [training/pipeline, corpus/treebank/test.conllu]
    outputs: [metrics/blend.conllu, metrics/report.html]

  - name: summary
    help: "Print each member's and the blend's test score"
    script:
      - "python -m spacy_ensemble evaluate corpus/treebank/test.conllu metrics/blend.conllu --members"
      - "python -c \"print('Load the parser with spacy.load(\\\"training/pipeline\\\"). Its wheel is under packages/.')\""
    no_skip: true

  - name: distill
    help: "Teach one small parser the pipeline's probabilities"
    script:
      - 'python -m spacy_ensemble distill training/pipeline corpus/treebank/train.conllu --dev corpus/treebank/dev.conllu --raw "${vars.raw}" --gpu-id ${vars.gpu_id} --set "${vars.setting}" --meta "${vars.meta}" -o training/fast'
    deps: [training/pipeline, "${vars.raw}"]
    outputs: [training/fast]

  - name: package-fast
    help: "Build the small parser's wheel"
    script:
      - "python -m spacy package training/fast packages --name fast --version ${vars.version} --build wheel --force"
    deps: [training/fast]
    outputs: [packages]

  - name: train-teacher
    help: "Train one parser on a small transformer, which can label much text"
    script:
      - 'python -m spacy_ensemble train corpus/treebank/train.conllu --dev corpus/treebank/dev.conllu --preset teacher --transformer "${vars.transformer}" --gpu-id ${vars.gpu_id} --set "${vars.setting}" -o training/teacher'
    deps: [corpus/treebank/train.conllu, corpus/treebank/dev.conllu]
    outputs: [training/teacher]

  - name: distill-ready-made
    help: "Build a small pipeline like the included English one, with its test scores on its card"
    script:
      - 'python -m spacy_ensemble distill training/teacher corpus/treebank/train.conllu --dev corpus/treebank/dev.conllu --test corpus/treebank/test.conllu --raw "${vars.raw}" --gpu-id ${vars.gpu_id} --set "${vars.setting}" --meta "${vars.meta}" -o training/ready-made'
    deps: [training/teacher, "${vars.raw}"]
    outputs: [training/ready-made]

  - name: fetch-wals
    help: "Download the WALS tables"
    script:
      - "python -m spacy project assets"
    outputs: [assets/downloads/wals]

  - name: transfer-train
    help: "Build a parser for the sample's language from the source treebanks"
    script:
      - 'python -m spacy_ensemble transfer --source "${vars.sources}" --sample "${vars.sample}" --wals "${vars.wals}" --cache training/sources --set "${vars.setting}" -o training/transfer'
    no_skip: true

  - name: plot-cutting-point
    help: "Plot monolingual against cross-lingual LAS as the treebank grows"
    script:
      - 'python -m spacy_ensemble cutting-point corpus/treebank/train.conllu corpus/treebank/dev.conllu --source "${vars.sources}" --cache training/sources --set "${vars.setting}" -o metrics/cutting-point.html'
    no_skip: true

  - name: families
    help: "Compare every scorer, decoder and feature set"
    script:
      - 'python -m spacy_ensemble study families corpus/treebank/train.conllu corpus/treebank/dev.conllu --seeds ${vars.seeds} --set "${vars.setting}" -o metrics/families.md'
    no_skip: true

  - name: stacking
    help: "Compare stacking with supertagging"
    script:
      - 'python -m spacy_ensemble study stacking corpus/treebank/train.conllu corpus/treebank/dev.conllu --seeds ${vars.seeds} --set "${vars.setting}" -o metrics/stacking.md'
    no_skip: true

  - name: blends
    help: "Blend six members, by ratio of graph to transition parsers"
    script:
      - 'python -m spacy_ensemble study blends corpus/treebank/train.conllu corpus/treebank/dev.conllu --seeds ${vars.seeds} --set "${vars.setting}" -o metrics/blends.md'
    no_skip: true

  - name: extra-voters
    help: "Measure what each further kind of member adds"
    script:
      - 'python -m spacy_ensemble study extra-voters corpus/treebank/train.conllu corpus/treebank/dev.conllu --seeds ${vars.seeds} --set "${vars.setting}" -o metrics/extra-voters.md'
    no_skip: true

  - name: multi-task
    help: "Train both parsers on one encoder"
    script:
      - 'python -m spacy_ensemble study multi-task corpus/treebank/train.conllu corpus/treebank/dev.conllu --seeds ${vars.seeds} --set "${vars.setting}" -o metrics/multi-task.md'
    no_skip: true

  - name: feature-sets
    help: "Compare minimal with extended features"
    script:
      - 'python -m spacy_ensemble study feature-sets corpus/treebank/train.conllu corpus/treebank/dev.conllu --seeds ${vars.seeds} --set "${vars.setting}" -o metrics/feature-sets.md'
    no_skip: true

  - name: compare-schemes
    help: "Train a parser in each of the 16 annotation schemes"
    script:
      - 'python -m spacy_ensemble study schemes corpus/treebank/train.conllu corpus/treebank/dev.conllu --seeds ${vars.seeds} --set "${vars.setting}" -o metrics/schemes.md'
    no_skip: true

  - name: other-domain
    help: "Score stacking and supertagging on another treebank of the same language"
    script:
      - 'python -m spacy_ensemble fetch "${vars.other_domain}" -o corpus/other --repositories "${vars.repositories}" --tag "${vars.tag}"'
      - 'python -m spacy_ensemble study stacking corpus/treebank/train.conllu corpus/other/test.conllu --only "^(BiLSTM|plain) \w+($| \+ (supertagger|\w+ parser.s tree))" --seeds ${vars.seeds} --set "${vars.setting}" -o metrics/other-domain.md'
    no_skip: true
