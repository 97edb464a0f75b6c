# For a project in another account or region than the stack. A project beside the stack needs only a binding.
# The key needs `feedback` and `feedback.any`: meritmem keys create ci -p feedback -p feedback.any
version: 0.2

env:
  parameter-store:
    MERITMEM_URL: /meritmem/url
  secrets-manager:
    MERITMEM_KEY: meritmem/ci

phases:
  install:
    runtime-versions:
      python: 3.14
    commands:
      # requirements-ci.txt holds pytest, and meritmem by the path or URL of your copy.
      - pip install -r requirements-ci.txt
  build:
    commands:
      - pytest --junitxml=reports/pytest.xml
  post_build: # Runs after a failed build phase too.
    commands:
      - if [ "$CODEBUILD_BUILD_SUCCEEDING" = 1 ]; then STATUS=success; else STATUS=failure; fi
      - meritmem ci report --junit 'reports/*.xml' --build "$STATUS" || echo "The result was not reported."
