# For libeccp, the eccp command, the OpenSSL modules and their tests. Left out:
# - easily-swappable-parameters: C has no named arguments.
# - DeprecatedOrUnsafeBufferHandling: it asks for Annex K, which glibc does not have.
# - err33-c: standard output is checked once, at exit.
Checks: >
  clang-diagnostic-*, clang-analyzer-*, bugprone-*, cert-*, performance-*, portability-*,
  readability-function-cognitive-complexity, readability-misleading-indentation,
  readability-redundant-*, readability-inconsistent-declaration-parameter-name,
  -bugprone-easily-swappable-parameters,
  -clang-analyzer-security.insecureAPI.DeprecatedOrUnsafeBufferHandling,
  -cert-err33-c
CheckOptions:
  - { key: readability-function-cognitive-complexity.IgnoreMacros, value: true }
HeaderFilterRegex: '(openssl_engine|userspace|tests|build/include)/'
WarningsAsErrors: '*'
