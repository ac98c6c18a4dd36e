"""Turning pages and files into text."""

from pydantic import Field

from deep_tui.settings.base import Section


class ReadingSettings(Section):
    min_characters: int = Field(40, ge=0, description="A web page with less text is skipped.")
    max_characters: int = Field(10_000_000, ge=1000, description="A source with more text is refused.")
    max_megabytes: float = Field(200, gt=0, description="A larger file is refused.")
    max_unpacked_megabytes: float = Field(500, gt=0, description="The same for a DOCX or XLSX once it is unzipped.")
    max_pdf_pages: int = Field(3000, ge=1, description="A longer PDF is refused.")
    max_nesting: int = Field(1000, ge=10, le=2000, description="A page whose elements nest deeper is refused.")
    max_files: int = Field(50_000, ge=1, description="Folders that hold more files are refused.")
    timeout: float = Field(120, gt=0, le=86_400, description="Seconds that a parser may spend on one source.")
    max_memory_megabytes: int = Field(1500, ge=100, description="For one parser. Only Linux enforces it.")
