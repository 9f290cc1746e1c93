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
        *("docker compose -f dev.yml up", "curl -s https://shop.example", "rows.skip(10)", "Disable keep-alives."),
    ],
)
def test_ordinary_work_is_not(text):
    assert not takes_a_shortcut(text)
