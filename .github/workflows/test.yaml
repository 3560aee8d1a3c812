name: Test

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        node: ['20.19', '22', '24']
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          # The upgrade test builds the first release from the history.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
      - name: Keep Kubernetes and Cluster API between runs
        uses: actions/cache@v4
        with:
          path: ~/.cache/capo-ts/tools
          key: tools-${{ hashFiles('hack/lab/tools.ts', 'hack/lab/go.ts', 'hack/lab/cluster-api.ts') }}
      - run: npm ci
      - run: npm run lint
      - run: npm test

  # The OpenStack lab needs Debian 12.
  e2e:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      image: docker.io/library/node:24-bookworm
      options: --init
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - run: npm ci
      - run: hack/lab/openstack-lab install
      - run: npm run test:e2e

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: docker build --tag capo-ts .
      - run: docker run --rm --read-only capo-ts run --help
