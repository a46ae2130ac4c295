import pytest

from crawler.core.urls.actions import action_of

ACTING = """/?add-to-cart=7 /blog/rye.html?add-to-cart=7 /basket/add /basket/add/7/ /cart/add.js
/index.php?route=checkout/cart/add /index.php?controller=cart&add=1 /catalog/product_compare/add/product/7/
/wishlist/index/add/product/7 /shop/?add_to_wishlist=7 /rye/?action=ADD2BASKET&id=7 /AddToCart.aspx?id=7
/cart/?remove_item=9f&_wpnonce=ab /product_info.php?action=buy_now /logout /logout/ /en/users/sign_out /Account/LogOff
/wp-login.php?action=logout /ucp.php?mode=logout /index.php?action=logout;sesc=ab /?logout /index.php?logout/&t=1
/w/index.php?title=Special%3AUserLogout /?q=user/logout /index.php?task=user.logout /post/7?do=delete
/add-to-bag/7 /cart.php?action=add&id=7"""
READING = """/ /cart /basket/ /compare/rye-and-spelt /how-to-add-to-cart /docs/api/logout /docs/cart/add /tag/logout/
/auth/logout.html /sql/delete /add /search?q=delete /w/index.php?title=Vote /index.php?action=profile /?logout=0
/?action=watch&v=7 /clear-bag /homes?mode=buy /bag/leather?sort=price /shop?tag=logout /login"""


@pytest.mark.parametrize(("paths", "acts"), [(ACTING, True), (READING, False)], ids=["acting", "reading"])
def test_a_link_acts_by_its_path_or_its_query(paths, acts):
    assert [path for path in paths.split() if bool(action_of(f"https://logout.example{path}")) != acts] == []


@pytest.mark.parametrize("path", ["/logout.html", "/support/logout", "/wiki/Special:UserLogout"])
def test_with_a_login_nothing_that_may_sign_out_is_tried(path):
    assert action_of(f"https://mill.example{path}", has_login=True) == "it signs out"
