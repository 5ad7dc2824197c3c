// SPDX-License-Identifier: BSD-3-Clause

#include "io/common/xml.hpp"

#include "io/common/text_reader.hpp"

#include <pugixml.hpp>

#include <algorithm>
#include <cctype>

namespace tercet::io {
namespace {

// The text without its attributes, and with each '<' that starts no markup escaped.
std::string with_bare_tags(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t end = text[at] == '<' ? text.find_first_of("<>", at + 1) : at;
    const bool closed = end != std::string_view::npos && text[end] == '>';
    const char next = at + 1 < text.size() ? text[at + 1] : ' ';
    if (text[at] != '<' || next == '/' || next == '!' || next == '?') {
      result += text[at];
    } else if (closed && std::isalpha(static_cast<unsigned char>(next)) != 0) {
      result += text.substr(at, text.find_first_of(" \t\r\n/>", at) - at);
      result += text[end - 1] == '/' ? "/>" : ">";
      at = end;
    } else {
      result += "&lt;";
    }
  }
  return result;
}

struct ElementCollector : pugi::xml_tree_walker {
  XmlElements elements;

  bool begin(pugi::xml_node& document) override { return add(document); }

  bool for_each(pugi::xml_node& node) override {
    return node.type() != pugi::node_element || add(node);
  }

  bool add(const pugi::xml_node& node) {
    std::string text; // Comments and CDATA sections cut it into pieces.
    for (const pugi::xml_node& child : node.children()) {
      text += child.value();
    }
    std::ranges::replace(text, '\n', ' ');
    const std::string_view name = node.name();
    elements.emplace_back(lower_case(name.substr(name.find(':') + 1)), lower_case(trim(text)));
    return true;
  }
};

} // namespace

Xml::Xml(std::string name, std::string_view text) : name_(std::move(name)) {
  pugi::xml_document document;
  const auto parse = [&](std::string_view xml) -> bool {
    return document.load_buffer(xml.data(), xml.size(), pugi::parse_default | pugi::parse_fragment,
                                pugi::encoding_utf8);
  };
  text = text.substr(0, text.find('\0'));
  well_formed_ = parse(text);
  if (!well_formed_) {
    parse(with_bare_tags(text)); // If this fails too, what precedes the fault stays.
  }
  ElementCollector collector;
  document.traverse(collector);
  elements_ = std::move(collector.elements);
}

std::optional<std::string_view> Xml::find(std::string_view element) const {
  const auto found = std::ranges::find(elements_, element, &XmlElements::value_type::first);
  return found == elements_.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

std::vector<std::string_view> Xml::list(std::string_view parent, std::string_view child) const {
  std::vector<std::string_view> texts;
  const auto found = std::ranges::find(elements_, parent, &XmlElements::value_type::first);
  for (auto next = std::ranges::next(found, 1, elements_.end());
       next != elements_.end() && next->first == child; ++next) {
    texts.emplace_back(next->second);
  }
  return texts;
}

bool Xml::mentions(std::string_view words) const {
  return std::ranges::any_of(elements_, [&](const auto& element) {
    return element.second.find(words) != std::string::npos;
  });
}

std::int64_t Xml::integer(std::string_view element, std::int64_t low, std::int64_t high) const {
  const auto value = to_integer((*this)[element]);
  if (!value || *value < low || *value > high) {
    refuse(element, "an integer from " + std::to_string(low) + " to " + std::to_string(high));
  }
  return *value;
}

void Xml::refuse(std::string_view element, std::string_view expected) const {
  fail(name_, ": <", element, ">: expected ", expected, ", got '", (*this)[element].substr(0, 40),
       "'");
}

std::string format_xml(const std::string& root, const XmlElements& children,
                       const std::string& xmlns) {
  pugi::xml_document document;
  pugi::xml_node parent = document.append_child(root.c_str());
  if (!xmlns.empty()) {
    parent.append_attribute("xmlns").set_value(xmlns.c_str());
  }
  for (const auto& [name, text] : children) {
    parent.append_child(name.c_str()).text().set(text.c_str());
  }
  std::ostringstream xml;
  parent.print(xml, "", pugi::format_raw);
  return xml.str();
}

} // namespace tercet::io
