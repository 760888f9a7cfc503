const FEWEST_WORDS = 3; // of a pasted text; fewer are a search for just those
const SHARE_IN_COMMON = 0.8;

// Gives a test for a list of texts. `everything` has all such lists that are searched.
// It asks for each word of the query. Where that finds nothing, the query is taken for a pasted error, which has more
// lines than an excerpt, and other times and ids.
export function searchFor(query, everything) {
  const words = (query ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.length) return () => true;
  const hasEachWord = (texts) => {
    const text = texts.join("\n").toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const pasted = steadyWordsIn(query);
  if (pasted.size < FEWEST_WORDS || everything().some(hasEachWord)) return hasEachWord;
  return (texts) => texts.some((text) => text && isAlike(pasted, steadyWordsIn(text)));
}

// Without numbers and ids, masks, and the word in which an excerpt was cut.
function steadyWordsIn(text) {
  const whole = text.toLowerCase().replace(/\[masked\]|\p{L}{1,40}…|…\p{L}{1,40}/gu, " ");
  return new Set(whole.split(/[^\p{L}\p{N}]+/u).filter((word) => word && !/\p{N}/u.test(word)));
}

function isAlike(pasted, own) {
  const inCommon = [...own].filter((word) => pasted.has(word)).length;
  return inCommon > 1 && inCommon >= SHARE_IN_COMMON * Math.min(pasted.size, own.size);
}
