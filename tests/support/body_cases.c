#include "tests/support/body_cases.h"

#include "adapter/script_text.h"
#include "base/text.h"

#include <string.h>

struct body_cases body_cases_write(const char *directory)
{
	const char *all =
		replace_one(test_read("tests/fixtures/body/cases"), "<BLANK>", " ", &test_arena);
	struct body_cases cases = {0};

	test_write(text("%s/setup", directory), test_read("tests/fixtures/body/setup"));
	for (const char *at = strstr(all, "\n=== "), *next; at; at = next) {
		const char *head = at + strlen("\n=== "), *script = strchr(head, '\n') + 1;
		char *expected = text("%.*s", (int)(script - 1 - head), head);
		const char *name = strsep(&expected, " ");

		next = strstr(script, "\n=== ");
		test_write(text("%s/%s.job", directory, name),
			   text("%s%.*s", text_after(script, "#!") ? "" : "#!/bin/bash\n",
				(int)(next ? (size_t)(next + 1 - script) : strlen(script)),
				script));
		*ARENA_PUSH(&test_arena, cases.items, cases.count) = (struct body_case){
			name, .expected = text_equal(expected, "?") ? NULL : text_or(expected, "")};
	}
	assert_true(cases.count > 0);
	return cases;
}

const char *body_cases_command(void)
{
	return "berth check --json *.job | jq -r '.files[] | \"\\(.path[:-4]) \\(.verdict) "
	       "\\(.fails_at_once) \\([.findings[] | select(.severity != \"note\") | "
	       "\"\\(.severity):\\(.rule):\\(.line)\"] | join(\" \"))\"'";
}

const char *body_cases_line(const char *output, const char *name)
{
	const char *at = strstr(text("\n%s", output), text("\n%s ", name));

	if (!at) {
		test_fail("there is no line for %s in:\n%s", name, output);
	}
	at += strlen(name) + strlen("\n ");
	return text("%.*s", (int)strcspn(at, "\n"), at);
}

const char *body_cases_compare(struct body_cases cases, const char *output)
{
	const char *wrong = "";

	for (struct body_case *one = cases.items; one < cases.items + cases.count; one++) {
		char *rest = text("%s", body_cases_line(output, one->name));
		const char *verdict = strsep(&rest, " ");

		one->fails_at_once = text_equal(strsep(&rest, " "), "true");
		one->found = rest;
		if (!text_equal(verdict, "runs") ||
		    one->fails_at_once != (strstr(one->found, "error:") != NULL) ||
		    (one->expected && !text_equal(one->found, one->expected))) {
			wrong = text("%s%s: %s\n", wrong, one->name,
				     body_cases_line(output, one->name));
		}
	}
	return wrong;
}
