version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - errorlint
    - misspell # no locale, so British and American spellings both pass
    - revive
    - unconvert
  settings:
    revive:
      rules:
        - name: exported
        - name: package-comments

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
