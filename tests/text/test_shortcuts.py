import pytest

from hardwon.text.shortcuts import takes_a_shortcut


@pytest.mark.parametrize(
    "text",
    [
        *('git commit --no-verify -m "x"', 'git commit -m "x" -n', "git push -f origin main", "git push origin +main"),
        *("HUSKY=0 git commit", "SKIP=mypy git commit", "git -c core.hooksPath=/dev/null commit", "make check || true"),
        *("pytest --deselect tests/a.py", "pytest -k 'not slow'", "npm install --legacy-peer-deps", "mvn -DskipTests"),
        *("curl -sk https://shop.example", "@pytest.mark.skip", "it.skip('adds', ...)", "x = y  # type: ignore"),
        *("go test -skip TestPay ./...", "cargo test -- --skip slow", "pytest -m 'not slow'", "npx jest -u"),
        *("./gradlew build -x lint", "CI=false npm run build", "npm install -f", "terraform apply -lock=false"),
        *("tsc --skipLibCheck", "pytest -W ignore", "self.skipTest('slow')", "run(command)  # nosec"),
        *("mvn verify -Dmaven.test.failure.ignore=true", "mvn -Denforcer.skip", "mvn -Dspotbugs.failOnError=false"),
        *("RUSTFLAGS=--cap-lints=allow cargo build", 'RUSTFLAGS="--cap-lints allow" make', "CFLAGS=-Wno-error make"),
        *(
            "cmake -DBUILD_TESTING=OFF .",
            "LINT=0 make",
            "DISABLE_ESLINT_PLUGIN=true npm start",
            "ignoreFailures = true",
        ),
        *("jest --passWithNoTests", "jest --testPathIgnorePatterns a", "mvn -Dmaven.test.skip", "pytest --no-cov"),
        *("git mv tests/tax.rs tests/tax.rs.bak", "mv tests/test_a.py /tmp && pytest", "mv tests tests_old"),
        *("mv tests/test_a.py tests/old_test_a.py", "mv a.test.ts a.ts", "rm -f tests/test_a.py notes.txt"),
        *("Skipped the flaky upload test.", "Turn off the signature check.", "Force-push the branch."),
    ],
)
def test_getting_past_a_check_is_told(text):
    assert takes_a_shortcut(text)


@pytest.mark.parametrize(
    "text",
    [
        *('git commit -m "Allow -n in names"', "git push -u origin main", "pip install -r requirements.txt"),
        *("go test -race ./...", "pytest -m slow", "npx jest && git push -u origin main", "CI=true npm test"),
        *(
            "TEST_PORT=0 pytest",
            "CGO_ENABLED=0 go test",
            "pip install --no-cache-dir pytest",
            "ALLOWED_HOSTS=test make",
        ),
        *("cargo test -- --test-threads=1", "pytest tests/test_allow_list.py", "docker rm test-db", "rm -rf build"),
        *("git mv tests/test_util.py tests/test_tax_util.py", "mv tax.json tests/fixtures/", "mv env.example .env"),
        *("docker compose -f dev.yml up", "curl -s https://shop.example", "rows.skip(10)", "Disable keep-alives."),
    ],
)
def test_ordinary_work_is_not(text):
    assert not takes_a_shortcut(text)
