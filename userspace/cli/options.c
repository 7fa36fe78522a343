/* SPDX-License-Identifier: BSD-2-Clause */
#include "options.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <eccp.h>

#include "failure.h"
#include "names.h"
#include "workload.h"

#define HELP_WIDTH 80
#define OPTION_WIDTH 24
#define FIRST_OPTION_CODE 256 /* above the letters that getopt returns */

const char *command_word(const struct command *command)
{
	const char *space = strrchr(command->name, ' ');

	return space ? space + 1 : command->name;
}

static void print_commands(const struct command *table)
{
	puts("Commands:");
	for (const struct command *command = table; command->name; command++)
		printf("  %-14s%s\n", command_word(command), command->summary);
}

void print_overview(void)
{
	printf("Usage: eccp COMMAND [OPTION]...\n\n"
	       "Use, check and monitor eccp cards for public-key cryptography.\n\n");
	print_commands(commands);
	printf("\n`eccp COMMAND --help` gives a command's options, `eccp --version` the "
	       "version.\n");
	printf("\n%s\n", general_help);
}

static void spell_option(const struct command_option *option, char *text, size_t size)
{
	snprintf(text, size, "--%s%s%s", option_names[option->id], option->value ? " " : "",
		 option->value ? option->value : "");
}

static void print_usage(const struct command *command)
{
	int indent = printf("Usage: eccp %s", command->name);
	int column = indent;
	char text[HELP_WIDTH];

	for (const struct command_option *option = command->options; option->help; option++) {
		spell_option(option, text, sizeof(text));
		if (column + (int)strlen(text) + (int)strlen(" []") >= HELP_WIDTH)
			column = printf("\n%*s", indent, "") - 1;
		column += option->required ? printf(" %s", text) : printf(" [%s]", text);
	}
	if (command->operand)
		printf(" %s", command->operand);
	putchar('\n');
}

static void print_curves(void)
{
	int indent = printf("\nCurves:") - 1;
	int column = indent;

	FOR_EACH_CURVE(curve) {
		const char *name = eccp_curve_name(curve);

		if (column + (int)strlen(name) + (int)strlen(" ,") > HELP_WIDTH)
			column = printf("\n%*s", indent, "") - 1;
		column += printf(" %s%s", name, curve_after(curve) ? "," : "\n");
	}
}

static void print_group_help(const struct command *group)
{
	printf("Usage: eccp %s COMMAND [OPTION]...\n\n%s.\n%s\n\n", group->name, group->summary,
	       group->details);
	print_commands(group->subcommands);
	printf("\n`eccp %s COMMAND --help` gives a command's options.\n", group->name);
	printf("\n%s\n", general_help);
}

static void print_option(const char *spelling, const char *help)
{
	if (strlen(spelling) + strlen("  ") > OPTION_WIDTH)
		printf("  %s\n  %*s%s\n", spelling, OPTION_WIDTH, "", help);
	else
		printf("  %-*s%s\n", OPTION_WIDTH, spelling, help);
}

void print_help(const struct command *command)
{
	char text[HELP_WIDTH];
	bool takes_curve = false;
	bool takes_op = false;

	if (command->subcommands) {
		print_group_help(command);
		return;
	}
	print_usage(command);
	printf("\n%s.\n%s\n\nOptions:\n", command->summary, command->details);
	for (const struct command_option *option = command->options; option->help; option++) {
		spell_option(option, text, sizeof(text));
		print_option(text, option->help);
		takes_curve |= option->id == OPTION_CURVE;
		takes_op |= option->id == OPTION_OP;
	}
	print_option("--help", "print this text");
	if (takes_curve)
		print_curves();
	if (takes_op)
		printf("\nOperations: %s\n", measurable_op_names());
	printf("\n%s\n", general_help);
}

static void take_operand(const struct command *command, struct arguments *arguments,
			 const char *operand)
{
	if (!command->operand || (arguments->operand_count && !strstr(command->operand, "...")))
		fail("unexpected argument '%s'; see `eccp %s --help`", operand, command->name);
	arguments->operands[arguments->operand_count++] = operand;
}

static void take_option(struct arguments *arguments, int id, const char *value)
{
	if (arguments->option[id])
		fail("--%s is given twice", option_names[id]);
	if (value && !*value)
		fail("--%s needs a value", option_names[id]);
	arguments->option[id] = value ? value : "";
}

static void check_complete(const struct command *command, const struct arguments *arguments)
{
	for (const struct command_option *option = command->options; option->help; option++)
		if (option->required && !arguments->option[option->id])
			fail("%s needs --%s %s", command->name, option_names[option->id],
			     option->value);
	if (command->operand && !arguments->operand_count)
		fail("%s needs a FILE, or - for standard input", command->name);
}

bool parse_arguments(const struct command *command, int argc, char **argv,
		     struct arguments *arguments)
{
	struct option table[OPTION_IDS + 2] = { { "help", no_argument, NULL, 'h' } };
	struct option *entry = &table[1];

	arguments->operands = allocate_secret((size_t)argc * sizeof(*arguments->operands));
	for (const struct command_option *option = command->options; option->help; option++)
		*entry++ = (struct option){ option_names[option->id],
					    option->value ? required_argument : no_argument, NULL,
					    FIRST_OPTION_CODE + (int)option->id };

	/* The leading - keeps the arguments in order, so that `word` is the one being read. */
	for (;;) {
		const char *word = argv[optind];
		int code = getopt_long(argc, argv, "-:h", table, NULL);

		if (code == -1)
			break;
		if (code == 'h')
			return false;
		if (code == ':')
			fail("%s needs a value", word);
		if (code == '?')
			fail("unknown option '%s'; see `eccp %s --help`", word, command->name);
		if (code >= FIRST_OPTION_CODE)
			take_option(arguments, code - FIRST_OPTION_CODE, optarg);
		else
			take_operand(command, arguments, optarg);
	}
	while (optind < argc)
		take_operand(command, arguments, argv[optind++]);
	check_complete(command, arguments);
	return true;
}

size_t option_number(const struct arguments *arguments, enum option_id id, size_t least,
		     size_t most, size_t absent)
{
	const char *text = arguments->option[id];
	char *end = NULL;

	if (!text)
		return absent;

	unsigned long long number = strtoull(text, &end, 10);

	if (!isdigit((unsigned char)*text) || *end || number < least || number > most)
		fail("--%s must be a whole number from %zu to %zu, not '%s'", option_names[id],
		     least, most, text);
	return (size_t)number;
}

void options_exclude(const struct arguments *arguments, enum option_id one, enum option_id other)
{
	if (arguments->option[one] && arguments->option[other])
		fail("--%s does not go with --%s", option_names[one], option_names[other]);
}

void option_needs(const struct arguments *arguments, enum option_id id, enum option_id needed)
{
	if (arguments->option[id] && !arguments->option[needed])
		fail("--%s goes only with --%s", option_names[id], option_names[needed]);
}
