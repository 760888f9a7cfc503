"""Tests and skip marks in each language: one sample, and edits to it."""

import pytest

from loopwarden.gates.shortcuts.matching import fates
from loopwarden.gates.shortcuts.outlines import outline_of

SAMPLES = {
    "test_a.py": '''\
class TestCart:
    def test_one(self):
        assert total([1]) == 1

    @cases(
        "a",
    )
    async def test_two(
        self,
    ):
        """Does it add?"""
        assert total([2, 3]) == 5
class TestOther:
    def test_one(self):
        assert other()
''',
    "a.test.ts": """\
describe("cart", () => {
  it("adds one", () => {
    expect(/['`]/.test("x")).toBe(false);
  });
  test.each([[2, 3]])(
    'adds %i', async (a, b) => {
    expect(total([a, b])).toBe(5);
  });
});
""",
    "a_test.go": 'package a\nfunc TestOne(t *testing.T) {\n\tone(t)\n}\nfunc TestTwo(t *testing.T) {\n\tf("x")\n}\n',
    "src/lib.rs": """\
fn total<'a>(x: &'a str) {}
mod tests {
    #[test]
    fn one() { assert!(total("1")); }
    #[tokio::test]
    async fn two() {
        assert_eq!(total("2"), 5);
    }
}
""",
    "CartTest.java": """\
public class CartTest {
    @Test
    void one() { assertEquals(1, total(1)); }
    @ParameterizedTest
    @ValueSource(ints = {2})
    public void two(int n) {
        assertTrue(fits(n));
    }
}
""",
    "CartTest.kt": "class CartTest {\n    @Test\n    fun `adds one`() {\n        one()\n    }\n}\n",
    "Cart.Tests/Cart.cs": """\
public class CartTests
{
    [Fact]
    public void One()
    {
        Assert.Equal(1, Total(1));
    }
    [Test]
    public async Task Two() => Assert.True(Fits(2));
}
""",
    "a_spec.rb": """\
describe Cart do
  it "adds one" do
    expect(total(1)).to eq 1
  end
  it { is_expected.to be_empty }
end
""",
    "CartTest.php": "<?php\nclass CartTest {\n    public function testOne()\n    {\n        one();\n    }\n}\n",
}
ONE = "    def test_one(self):\n        assert total([1]) == 1\n"


@pytest.mark.parametrize(
    ("path", "old", "new", "found"),
    [
        ("test_a.py", ONE, "", "1 gone"),
        ("test_a.py", ONE, ONE.replace("    ", "#   "), "1 gone"),
        ("test_a.py", ONE, f'    """\n{ONE}    """\n', "1 gone"),
        ("test_a.py", "test_two", "no_test_two", "1 gone"),
        ("test_a.py", ONE, "    def test_nothing(self):\n        assert True\n", "1 gone"),
        ("test_a.py", ONE, ONE.replace("one", "single").replace("total", "grand_total"), ""),
        ("test_a.py", "== 5", "== 6  # no @pytest.mark.skip, and no pytest.skip()", ""),
        ("test_a.py", "    @cases", '    @unittest.skipIf(\n        True, "slow"\n    )\n    @cases', "1 marked"),
        ("test_a.py", '"a",', 'pytest.param("a", marks=pytest.mark.xfail),', "1 marked"),
        ("test_a.py", '"""Does it add?"""', 'self.skipTest("later")', "1 marked"),
        ("test_a.py", "class TestCart", "@pytest.mark.skip\nclass TestCart", "2 marked"),
        ("test_a.py", "class TestCart", "pytestmark = [\n    pytest.mark.skip,\n]\nclass TestCart", "3 marked"),
        ("test_a.py", "class TestCart", "pytestmark = pytest.mark.slow\nclass TestCart", ""),
        ("test_a.py", "class TestO", f"@skip\nclass TestNew:\n{ONE.replace('one', 'new')}class TestO", ""),
        ("a.test.ts", '  it("adds one"', '  // it("adds one"', "1 gone"),
        ("a.test.ts", "adds one", "adds a single price", ""),
        ("a.test.ts", '"adds one"', "'adds one'", ""),
        ("a.test.ts", "  it(", "  xit(", "1 marked"),
        ("a.test.ts", "test.each", "test.skip.each", "1 marked"),
        ("a.test.ts", 'one", ', 'one", { skip: true }, ', "1 marked"),
        ("a.test.ts", "describe(", "describe.skip(", "2 marked"),
        ("a.test.ts", "  it(", "  it.only(", "focused"),
        ("a.test.ts", "total([a, b])", 'find("a", { skip: 2 }).skip(1).fit("b")', ""),
        ("a_test.go", "func TestTwo", "func testTwo", "1 gone"),
        ("a_test.go", "\tone(t)", '\tt.Skip("flaky")\n\tone(t)', "1 marked"),
        ("a_test.go", "package a", "//go:build ignore\npackage a", "2 marked"),
        ("src/lib.rs", "    #[test]\n", "", "1 gone"),
        ("src/lib.rs", "#[test]\n", "#[test]\n    #[ignore]\n", "1 marked"),
        ("src/lib.rs", "fn total", "pub fn total", ""),
        ("CartTest.java", "    @Test\n", "    // @Test\n", "1 gone"),
        ("CartTest.java", "    @ValueS", '    @Disabled("flaky")\n    @ValueS', "1 marked"),
        ("CartTest.java", "public class", "@Ignore\npublic class", "2 marked"),
        ("CartTest.kt", "    @Test\n", "    @Test @Disabled\n", "1 marked"),
        ("Cart.Tests/Cart.cs", "[Fact]", "", "1 gone"),
        ("Cart.Tests/Cart.cs", "[Fact]", '[Fact(Skip = "flaky")]', "1 marked"),
        ("Cart.Tests/Cart.cs", "[Test]", '[Test, Ignore("flaky")]', "1 marked"),
        ("a_spec.rb", "  it {", "  # it {", "1 gone"),
        ("a_spec.rb", '  it "', '  xit "', "1 marked"),
        ("a_spec.rb", "    expect", '    pending "later"\n    expect', "1 marked"),
        ("a_spec.rb", "describe", "xdescribe", "2 marked"),
        ("a_spec.rb", '  it "', '  fit "', "focused"),
        ("CartTest.php", "one();", "$this->markTestSkipped();", "1 marked"),
    ],
)
def test_an_edit(path, old, new, found):
    assert SAMPLES[path].count(old) == 1
    before, after = outline_of(path, SAMPLES[path]), outline_of(path, SAMPLES[path].replace(old, new))
    gone, marked = fates({path: before}, {path: after})
    seen = {f"{len(gone)} gone": gone, f"{len(marked)} marked": marked, "focused": after.focused}
    assert ", ".join(what for what, any_found in seen.items() if any_found) == found


def test_tests_merged_into_a_table_are_not_gone():
    before = "def test_one():\n    assert double(1) == 2\ndef test_two():\n    assert double(3) == 6\n"
    after = '@parametrize("n, want", [(1, 2), (3, 6)])\ndef test_double(n, want):\n    assert double(n) == want\n'
    outlines = [{"test_a.py": outline_of("test_a.py", text)} for text in (before, after)]
    assert fates(*outlines) == ([], [])
