import pytest

from tests.browser.driving import chromium, join, watched_page


# Not for the whole test run: Playwright keeps an event loop running, which other tests' loops would meet.
@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def admins_cookies(browser, tailbook):
    """Once, since a password is slow to hash by design."""
    with browser.new_context(base_url=tailbook.url) as context:
        join(context, tailbook, "admin")
        return context.cookies()


@pytest.fixture
def page(browser, tailbook, admins_cookies):
    """Signed in as an admin."""
    with watched_page(browser, tailbook.url) as page:
        page.context.add_cookies(admins_cookies)
        yield page
