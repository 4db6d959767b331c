import { expect, test } from "vitest";
import { interpretProviderError } from "../../src/core/provider-errors.ts";

const QUOTA = "You exceeded your current quota, please check your plan and billing details.";
const GOOGLE = `${QUOTA} For more information on this error, head to: https://ai.google.dev/gemini-api/docs/rate-limits.`;
const metric = (limit: number) => `${GOOGLE}\n* Quota exceeded for metric: requests, limit: ${limit}, model: gemini`;

test.each<[string, number | undefined, string, string?]>([
  // OpenAI, and gateways that speak as it does.
  ["credit", 429, QUOTA],
  ["credit", 400, "Budget has been exceeded! Current cost: 10, Max budget: 10"],
  ["credit", 403, "Key limit exceeded"],
  ["credit", 403, "Your team has either used all available credits or reached its monthly spending limit"],
  ["credit", 429, "No.", "insufficient_quota"],
  ["credit", 429, "No.", "credit_balance_exhausted"],
  ["credit", 429, "No.", "project_spend_limit_exceeded"],
  ["credit", 429, "No.", "organization_usage_limit_exceeded"],
  ["limit", 429, "Rate limit reached on tokens per min: token limit 30000", "rate_limit_exceeded"],
  ["overflow", 429, "Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 41000"],
  ["model", 503, "No available channel", "model_not_found"],
  ["model", undefined, "The model `gpt-9` does not exist or you do not have access to it."],
  ["login", 401, "Incorrect API key provided"],
  ["region", 403, "Country, region, or territory not supported"],
  ["overflow", 400, "This model's maximum context length is 8192 tokens.", "context_length_exceeded"],
  ["unknown", 404, "Item with id 'rs_1' not found."],
  ["unknown", 400, "Invalid value for 'temperature'"],
  ["outage", 503, "The engine is currently overloaded"],
  // Anthropic.
  ["credit", 400, "Your credit balance is too low to access the Anthropic API."],
  ["credit", 400, "You have reached your specified workspace API usage limits."],
  ["credit", 429, "No.", "rate_limit_error enforced_spend_limit_reached"],
  ["model", 404, "model: claude-nothing", "not_found_error"],
  ["unknown", 400, "prompt is too long: 210000 tokens > 200000 maximum"],
  ["overflow", 413, "Request exceeds the maximum allowed number of bytes"],
  ["outage", 529, "Overloaded"],
  // Google.
  ["limit", 429, metric(10), "RESOURCE_EXHAUSTED"],
  ["limit", undefined, GOOGLE],
  ["credit", 429, metric(0), "RESOURCE_EXHAUSTED"],
  ["login", 400, "API key not valid. Please pass a valid API key."],
  ["region", 400, "User location is not supported for the API use."],
  // OpenRouter.
  ["credit", 402, "Insufficient credits"],
  ["credit", 200, "No.", '{"error":{"code":402}}'],
  ["limit", 402, "No.", '{"limit_source":"openrouter_in_flight_budget"}'],
  ["unknown", 403, "This model requires moderation, and your input was flagged"],
  ["model", 400, "openai/nothing is not a valid model ID"],
  ["outage", 502, "Your chosen model is down"],
  // Copilot and OpenCode.
  ["credit", 402, "You have no quota", "quota_exceeded"],
  ["model", 400, "The requested model is not supported."],
  ["overflow", 400, "prompt token count of 131835 exceeds the limit of 128000", "model_max_prompt_tokens_exceeded"],
  ["tools", 403, "OpenCode's free tier can only be used from within OpenCode"],
  // Others.
  ["limit", 403, "You've reached your usage limit for this billing cycle.", "access_terminated_error"],
  ["unknown", 403, "Forbidden"],
  ["outage", undefined, "Connection error."],
])("%s: %s %s", (meaning, status, message, details) => {
  const { kind, cause } = interpretProviderError({ status, message, details })!;
  const others = {
    limit: { kind: "transient", cause: "limit" },
    outage: { kind: "transient" },
    overflow: { kind: "overflow" },
    unknown: { kind: "unknown" },
  };
  expect({ kind, cause }).toEqual(others[meaning] ?? { kind: "permanent", cause: meaning });
});

test.each([undefined, 200])("an error with the status %s and no known words is left to the runtime", (status) => {
  expect(interpretProviderError({ status, message: "Something broke" })).toBeUndefined();
});

test("an unknown error that names a time is waited out", () => {
  const error = { status: 403, message: "Come back later", retryAfterMs: 90_000 };
  expect(interpretProviderError(error)).toMatchObject({ kind: "transient", retryAfterMs: 90_000 });
});

test("the provider's words come first, and the remedy survives a long message", () => {
  expect(interpretProviderError({ status: 402, message: "Insufficient credits." })?.message).toMatch(
    /^Insufficient credits \(HTTP 402\)\. Add credit/,
  );
  for (const details of ["insufficient_quota", "FreeTierError"])
    expect(interpretProviderError({ status: 403, message: "x".repeat(900), details })?.message.length).toBeLessThan(
      400,
    );
});
