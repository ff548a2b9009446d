"""The types of the API's replies, under the names that programs import."""

from openskilld.api.routes.commands import Command as Command
from openskilld.api.routes.dispatch import (
    Outcome as Outcome,
    SkillOutcome as SkillOutcome,
    TextOutcome as TextOutcome,
    ToolCall as ToolCall,
    ToolOutcome as ToolOutcome,
)
from openskilld.api.routes.prompt import Block as Block
from openskilld.api.routes.search import SearchResult as SearchResult
from openskilld.api.rows import SkillRow as SkillRow
from openskilld.features.activation.activate import Activation as Activation, Message as Message
from openskilld.pipeline.verdict import State as State
