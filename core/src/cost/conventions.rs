//! Where each provider and framework keeps the counts of a request, as JSON pointers.

/// One way of reporting usage. Of a count's places, the first that is present is taken.
pub(super) struct Convention {
    /// Any of these marks the convention.
    pub marks: &'static [&'static str],
    /// These add up.
    pub input: &'static [&'static str],
    pub input_includes_cache: bool,
    pub cache_read: &'static [&'static str],
    pub cache_write: &'static [&'static str],
    /// With `cache_write_1h`, it makes up a `cache_write` that is not given.
    pub cache_write_5m: &'static [&'static str],
    /// The longer of the provider's two lifetimes.
    pub cache_write_1h: &'static [&'static str],
    /// These add up.
    pub output: &'static [&'static str],
    /// The prompt and the output together. Some providers count thinking only here.
    pub total: &'static [&'static str],
}

const NOTHING: Convention = Convention {
    marks: &[],
    input: &[],
    input_includes_cache: true,
    cache_read: &[],
    cache_write: &[],
    cache_write_5m: &[],
    cache_write_1h: &[],
    output: &[],
    total: &[],
};

/// The first that matches is taken. Gateways add Anthropic's fields to OpenAI's, and many reuse
/// Anthropic's names for counts that include the cache, so Anthropic comes after them all.
pub(super) const CONVENTIONS: [Convention; 11] = [
    // OpenAI Chat Completions, and DeepSeek, xAI, OpenRouter and LiteLLM in its shape
    Convention {
        marks: &["/prompt_tokens", "/completion_tokens"],
        input: &["/prompt_tokens"],
        cache_read: &[
            "/prompt_tokens_details/cached_tokens",
            "/cache_read_input_tokens",
            "/prompt_cache_hit_tokens",
            "/cached_tokens",
        ],
        cache_write: &[
            "/prompt_tokens_details/cache_write_tokens",
            "/cache_creation_input_tokens",
            "/prompt_tokens_details/cache_creation_tokens",
        ],
        cache_write_1h: &[
            "/prompt_tokens_details/cache_creation_token_details/ephemeral_1h_input_tokens",
            "/cache_creation/ephemeral_1h_input_tokens",
        ],
        output: &["/completion_tokens"],
        total: &["/total_tokens"],
        ..NOTHING
    },
    // OpenAI Responses
    Convention {
        marks: &["/input_tokens_details", "/cached_input_tokens"],
        input: &["/input_tokens"],
        cache_read: &["/input_tokens_details/cached_tokens", "/cached_input_tokens"],
        cache_write: &["/input_tokens_details/cache_write_tokens", "/cache_write_input_tokens"],
        cache_write_1h: &[
            "/input_tokens_details/cache_write_tokens_details/ttl_12h_tokens",
            "/cache_write_tokens_details/ttl_12h_tokens",
        ],
        output: &["/output_tokens"],
        total: &["/total_tokens"],
        ..NOTHING
    },
    // OpenAI Realtime and LangChain
    Convention {
        marks: &["/input_token_details"],
        input: &["/input_tokens"],
        cache_read: &[
            "/input_token_details/cached_tokens",
            "/input_token_details/cache_read",
            "/input_token_details/priority_cache_read",
            "/input_token_details/flex_cache_read",
        ],
        cache_write: &[
            "/input_token_details/cache_creation",
            "/input_token_details/priority_cache_creation",
            "/input_token_details/flex_cache_creation",
        ],
        cache_write_5m: &["/input_token_details/ephemeral_5m_input_tokens"],
        cache_write_1h: &["/input_token_details/ephemeral_1h_input_tokens"],
        output: &["/output_tokens"],
        ..NOTHING
    },
    // Pydantic AI
    Convention {
        marks: &["/cache_read_tokens", "/cache_write_tokens"],
        input: &["/input_tokens"],
        cache_read: &["/cache_read_tokens"],
        cache_write: &["/cache_write_tokens"],
        cache_write_1h: &["/cache_write_1h_tokens", "/details/ephemeral_1h_input_tokens"],
        output: &["/output_tokens"],
        ..NOTHING
    },
    // Anthropic
    Convention {
        marks: &["/input_tokens", "/output_tokens"],
        input: &["/input_tokens"],
        input_includes_cache: false,
        cache_read: &["/cache_read_input_tokens"],
        cache_write: &["/cache_creation_input_tokens"],
        cache_write_5m: &["/cache_creation/ephemeral_5m_input_tokens"],
        cache_write_1h: &["/cache_creation/ephemeral_1h_input_tokens"],
        output: &["/output_tokens"],
        ..NOTHING
    },
    // The AI SDK, as a model gives it to middleware
    Convention {
        marks: &["/inputTokens/total"],
        input: &["/inputTokens/total"],
        cache_read: &["/inputTokens/cacheRead"],
        cache_write: &["/inputTokens/cacheWrite"],
        cache_write_1h: &["/raw/cache_creation/ephemeral_1h_input_tokens"],
        output: &["/outputTokens/total"],
        ..NOTHING
    },
    // The AI SDK, as a result gives it. Before version 6 it had no details, and whether the input
    // included the cache depended on the provider.
    Convention {
        marks: &["/inputTokenDetails"],
        input: &["/inputTokens"],
        cache_read: &["/inputTokenDetails/cacheReadTokens"],
        cache_write: &["/inputTokenDetails/cacheWriteTokens"],
        cache_write_1h: &["/raw/cache_creation/ephemeral_1h_input_tokens"],
        output: &["/outputTokens"],
        ..NOTHING
    },
    // Bedrock Converse, which lists its writes by lifetime
    Convention {
        marks: &["/inputTokens", "/outputTokens"],
        input: &["/inputTokens"],
        input_includes_cache: false,
        cache_read: &["/cacheReadInputTokens"],
        cache_write: &["/cacheWriteInputTokens"],
        cache_write_1h: &["/cacheDetails/ttl=1h/inputTokens"],
        output: &["/outputTokens"],
        ..NOTHING
    },
    // Gemini, as its Python SDK and as its REST API spell it
    Convention {
        marks: &["/prompt_token_count", "/promptTokenCount"],
        input: &[
            "/prompt_token_count",
            "/promptTokenCount",
            "/tool_use_prompt_token_count",
            "/toolUsePromptTokenCount",
        ],
        cache_read: &["/cached_content_token_count", "/cachedContentTokenCount"],
        output: &[
            "/candidates_token_count",
            "/candidatesTokenCount",
            "/response_token_count",
            "/responseTokenCount",
            "/thoughts_token_count",
            "/thoughtsTokenCount",
        ],
        ..NOTHING
    },
    // Gemini's Interactions API
    Convention {
        marks: &["/total_input_tokens", "/total_output_tokens"],
        input: &["/total_input_tokens", "/total_tool_use_tokens"],
        cache_read: &["/total_cached_tokens"],
        output: &["/total_output_tokens", "/total_thought_tokens"],
        ..NOTHING
    },
    // Our own, and Pi's
    Convention {
        marks: &["/input", "/output", "/cache_read", "/cacheRead", "/cache_write", "/cacheWrite"],
        input: &["/input"],
        input_includes_cache: false,
        cache_read: &["/cache_read", "/cacheRead"],
        cache_write: &["/cache_write", "/cacheWrite"],
        cache_write_1h: &["/cache_write_1h", "/cacheWrite1h"],
        output: &["/output"],
        ..NOTHING
    },
];
