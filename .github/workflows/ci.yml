name: Test and build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test-and-build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install Qt's system libraries, which the Linux build takes along
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes libegl1 libgl1 libxkbcommon-x11-0 libxcb-cursor0 \
            libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 fonts-dejavu-core poppler-utils
      - run: python packaging/bootstrap.py test
      - run: python packaging/bootstrap.py build
      - name: Pack it, keeping permissions and links
        run: tar -czf noisebench-${{ runner.os }}.tar.gz -C dist .
      - uses: actions/upload-artifact@v5
        with:
          name: noisebench-${{ runner.os }}
          path: noisebench-${{ runner.os }}.tar.gz
