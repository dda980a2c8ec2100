# Builds the release archives into dist/. docs/install.md has the command, and pins GoReleaser 2.11.2.
version: 2
project_name: windowsim

builds:
  - main: ./cmd/simulate
    binary: simulate
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.releaseVersion={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

snapshot:
  # The output of `git describe --tags --always --dirty`.
  version_template: "{{ .Summary }}"

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README.md, docs/**/*, scenarios/*.toml]

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
