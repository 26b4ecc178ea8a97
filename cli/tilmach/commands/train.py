from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from tilmach.commands.option_groups import with_groups
from tilmach.commands.options import CORPUS_HELP, Encoding, resumable
from tilmach.commands.recognizer_options import RecognizerOptions
from tilmach_combiner.settings import AlignerName, Vote
from tilmach_common.console import say
from tilmach_common.errors import InvalidInputError
from tilmach_common.extras import require_extra
from tilmach_common.model.manifest import LM, REVERSE
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_lm.settings import Arch, LmOptions
from tilmach_pretrained.settings import ChatSettings, PretrainedOptions
from tilmach_seq2seq import settings as attention
from tilmach_seq2seq.settings import Seq2seqOptions
from tilmach_training.tuning.vote_choice import VoteOptions

_ON_DEV = "Chosen on dev if absent."


@with_groups
def train(
    *,
    source: Annotated[str, typer.Option(metavar="CODE", help="Source language, such as ug.")],
    target: Annotated[str, typer.Option(metavar="CODE", help="Target language, such as zh.")],
    out: Annotated[
        Path, typer.Option(metavar="FOLDER", help="The new model. An old one there is replaced.")
    ],
    train: Annotated[
        list[Path] | None,
        typer.Option(metavar="CORPUS", help=f"What to learn, once or more: {CORPUS_HELP}"),
    ] = None,
    dev: Annotated[
        Path | None,
        typer.Option(metavar="CORPUS", help="What to tune on. Held out of --train if absent."),
    ] = None,
    morphology: Annotated[
        list[Path] | None,
        typer.Option(metavar="TSV", help="Words or sentences with their morphs; once or more."),
    ] = None,
    target_morphology: Annotated[
        list[Path] | None, typer.Option(metavar="TSV", help="The same for the target language.")
    ] = None,
    both_ways: Annotated[
        bool,
        typer.Option("--both-ways", help="Also train the other direction, in the same folder."),
    ] = False,
    dictionary: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE_OR_FOLDER",
            help="Optional translations, once or more: a table, TBX or StarDict.",
        ),
    ] = None,
    monolingual: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="More target text, for the language models. May be gzipped."
        ),
    ] = None,
    lm: Annotated[
        Arch | None,
        typer.Option(case_sensitive=False, help="Also train this neural model, to rescore with."),
    ] = None,
    lm_minutes: Annotated[
        float, typer.Option(min=0.001, help="The time budget of --lm.")
    ] = LmOptions.minutes,
    lm_epochs: Annotated[int, typer.Option(min=1, help="At most.")] = LmOptions.epochs,
    seq2seq: Annotated[
        bool, typer.Option("--seq2seq", help="Also train an attention model, to vote and rescore.")
    ] = False,
    seq2seq_arch: Annotated[
        attention.Arch, typer.Option(case_sensitive=False, help="Its kind of network.")
    ] = Seq2seqOptions.arch,
    seq2seq_minutes: Annotated[
        float | None, typer.Option(min=0.001, help="Its time budget. By the corpus if absent.")
    ] = Seq2seqOptions.minutes,
    seq2seq_epochs: Annotated[int, typer.Option(min=1, help="At most.")] = Seq2seqOptions.epochs,
    pretrained: Annotated[
        str | None,
        typer.Option(metavar="NAME_OR_FOLDER", help="A Hugging Face translation model, to vote."),
    ] = None,
    pretrained_minutes: Annotated[
        float, typer.Option(min=0, help="First fine-tune it on --train for so long.")
    ] = 0,
    chat_server: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help="An OpenAI-compatible server, to vote. It gets your text."
        ),
    ] = None,
    chat_model: Annotated[
        str | None, typer.Option(metavar="NAME", help="The model to ask on that server.")
    ] = None,
    recognizer: RecognizerOptions,
    base: Annotated[
        Path | None,
        typer.Option(
            "--from",
            metavar="FOLDER",
            help="To this model, add voters, --lm, --dictionary, --monolingual, --ocr, --speech "
            "or --wake-word.",
        ),
    ] = None,
    granularity: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="One that gets a system; repeat it. All if absent."),
    ] = None,
    vote: Annotated[
        Vote | None, typer.Option(help=f"On each word, or on whole sentences. {_ON_DEV}")
    ] = None,
    aligner: Annotated[
        AlignerName | None, typer.Option(help="Of hypotheses. ihmm if absent.")
    ] = None,
    base_granularity: Annotated[
        str | None, typer.Option(metavar="NAME", help="For the aligner's lexicon. stem if absent.")
    ] = None,
    repeats: Annotated[
        bool | None,
        typer.Option(
            "--repeats/--no-repeats", help="Of a string in an n-best list. None if absent."
        ),
    ] = None,
    encoding: Encoding = "",
) -> None:
    """Train and tune a model. After an interruption, the same command resumes."""
    require_extra("training", "train")
    from tilmach.engines import trainers_for
    from tilmach_training.steps.base_model import BaseModel
    from tilmach_training.steps.inputs import read_inputs
    from tilmach_training.steps.pipeline import train_model
    from tilmach_training.steps.workspace import check_replaceable

    options, old = VoteOptions(vote, aligner, base_granularity, repeats), None
    if bool(chat_server) != bool(chat_model):
        raise InvalidInputError("--chat-server and --chat-model go together")
    if pretrained_minutes and not pretrained:
        raise InvalidInputError("--pretrained-minutes needs --pretrained")
    if not train:
        if base:
            raise InvalidInputError("--from needs the same --train and --dev as that model had")
        if not (pretrained or chat_server):
            raise InvalidInputError("give --train, or else --pretrained or --chat-server")
        learning = dev, morphology, monolingual, lm, seq2seq, pretrained_minutes, granularity
        if (
            any(learning)
            or dictionary
            or target_morphology
            or both_ways
            or recognizer != RecognizerOptions()
            or options != VoteOptions()
        ):
            raise InvalidInputError(
                "without --train there is nothing to learn or tune, so give only --pretrained, "
                "--chat-server and --chat-model"
            )
    if base:
        if morphology or target_morphology or granularity or options != VoteOptions():
            raise InvalidInputError(
                "--from keeps that model's morphology, granularities and vote; leave them out"
            )
        old = BaseModel.load(base)
        old.manifest.check_ref(ModelRef(source_language=source, target_language=target))
    recognizer.check(old)
    if lm or (old and old.has(LM)):
        require_extra("a neural model", "neural")
    with resumable():
        check_replaceable(out)
        files = train or (), dev, morphology or (), monolingual
        more = dictionary or (), target_morphology or (), old
        inputs = read_inputs(source, target, *files, granularity or (), options, encoding, *more)
        inputs = replace(inputs, both_ways=both_ways or inputs.inherits(REVERSE))
        if lm:
            inputs = replace(inputs, lm=LmOptions(lm, lm_minutes, lm_epochs))
        if seq2seq:
            budget = seq2seq_minutes, seq2seq_epochs
            inputs = replace(inputs, seq2seq=Seq2seqOptions(seq2seq_arch, *budget))
        if pretrained:
            inputs = replace(inputs, pretrained=PretrainedOptions(pretrained, pretrained_minutes))
        if chat_server and chat_model:
            inputs = replace(inputs, chat=ChatSettings(chat_server, chat_model))
        train_model(recognizer.added_to(inputs), trainers_for, out)
    say(f"The model is in {out}")
