# The key needs `feedback` and `feedback.any`: meritmem keys create ci -p feedback -p feedback.any
name: Tests
on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.14"
      # requirements-ci.txt holds pytest, and meritmem by the path or URL of your copy.
      - run: pip install -r requirements-ci.txt
      - run: pytest --junitxml=reports/pytest.xml
      - name: Report to meritmem
        if: ${{ !cancelled() }}
        continue-on-error: true # A fault in reporting must not fail the build. A fork's job has no key.
        env:
          MERITMEM_URL: ${{ vars.MERITMEM_URL }}
          MERITMEM_KEY: ${{ secrets.MERITMEM_KEY }}
          STATUS: ${{ job.status }}
        run: meritmem ci report --junit 'reports/*.xml' --build "$STATUS"
