// What the generator cannot spell: initialisers, properties and overloads.

import Foundation

extension EconomizerError: LocalizedError {
    /// The code that this error has in every language.
    public var code: String { errorCode(error: self) }

    public var errorDescription: String? { errorMessage(error: self) }
}

extension Config {
    /// The default settings.
    public init() { self = defaultConfig() }

    /// The default settings with presets, such as `paper` or `observe`, applied in order.
    public init(presets: [String]) throws {
        let overrides = try JSONEncoder().encode(["presets": presets])
        self = try Config().with(overrides: String(decoding: overrides, as: UTF8.self))
    }

    /// These settings with a JSON object of overrides, as the other languages take them.
    public func with(overrides: String) throws -> Config {
        try configWith(config: self, overrides: overrides)
    }
}

extension PipelineConfig {
    /// The published pipeline.
    public init() { self = defaultPipelineConfig() }
}

extension Edits {
    /// The history as it is to be sent.
    public func apply(to history: [Message]) -> [Message] {
        applyEdits(edits: self, history: history)
    }
}

extension Run {
    /// Reports a call by the bytes that it printed. What is not UTF-8 becomes U+FFFD.
    public func observe(
        tool: String, input: String, output: Data, exitCode: Int64? = nil, isError: Bool = false,
        verbatim: Bool = false, attachments: String? = nil, at: Double? = nil
    ) throws -> Step {
        let text = String(decoding: output, as: UTF8.self)
        return try observe(
            tool: tool, input: input, output: text, exitCode: exitCode, isError: isError,
            verbatim: verbatim, attachments: attachments, at: at)
    }
}
